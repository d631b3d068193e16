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
        ("deploy --db-password '{0}' --now", "Tr0ub4dor"),
        ("deploy --token {0}", "9f8e7d6c5b4a"),
        ("mysql -u root -p{0} shop", "Hunter2xyz"),
        ("curl -u admin:{0} example.com", "S3cretPw99"),
        ("sshpass -p {0} ssh host", "hunter22"),
    ],
)
def test_common_shapes_are_masked(text, secret):
    assert secret not in mask(text.format(secret))


@pytest.mark.parametrize(
    "command", ["TOKEN=$GH_TOKEN make", 'x --token "$TOKEN"', "mkdir -p build", "x --token --help"]
)
def test_a_command_that_holds_no_secret_is_left_whole(command):
    assert mask(command) == command


def test_values_of_the_credentials_note_are_masked_and_ordinary_words_are_not():
    values = secret_values("# Credentials\n\n- database: `Zx81!qq-plain`\n- 口令：天王盖地虎宝塔镇河妖\n")
    assert (
        mask("the database uses Zx81!qq-plain, 天王盖地虎宝塔镇河妖", values) == "the database uses •••, •••"
    )
