# vaultcollab 配置。每个键的说明见 `vaultcollab manual config`。
# 通道地址属于密钥：请勿分享此文件，也不要放进仓库（vault）。
vault: $vault
language: $language
agents: $agents
