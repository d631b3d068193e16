import pytest

from vaultcollab.notes.secrets import mask, secret_values


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("use sk-{0} now", "a1" * 12),
        ("密钥是ghp_{0}。", "B2" * 15),
        ("password: {0}", "hunter22"),
        ("密码：{0}", "hunter22"),
        ("https://me:{0}@example.com/", "hunter22"),
        ("Authorization: Bearer {0}", "abc.def.ghi"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{0}", "MIIEow"),
    ],
)
def test_common_shapes_are_masked(text, secret):
    assert secret not in mask(text.format(secret))


def test_values_of_the_credentials_note_are_masked_and_ordinary_words_are_not():
    values = secret_values("# Credentials\n\n- database: `Zx81!qq-plain`\n- 口令：天王盖地虎宝塔镇河妖\n")
    assert (
        mask("the database uses Zx81!qq-plain, 天王盖地虎宝塔镇河妖", values) == "the database uses •••, •••"
    )
