import random
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.needs import corpora
from tests.support.secrets import CASES, hidden, typed
from vaultcollab.format.secrets import mask, secret_values


def test_each_case_loses_its_secrets_and_nothing_else():
    assert len(CASES) > 150
    assert [mask(typed(case)) for case in CASES] == list(map(hidden, CASES))


@pytest.mark.parametrize("space", ["\u00a0", "\u3000"])
def test_any_space_will_do(space):
    assert "bluemoon" not in mask("The password is bluemoon.".replace(" ", space))


def test_masking_again_changes_nothing():
    assert [mask(hidden(case)) for case in CASES] == list(map(hidden, CASES))


@given(st.lists(st.sampled_from(sorted({word for case in CASES for word in re.split(r"\b", typed(case))}))))
def test_any_mixture_is_masked_by_leaving_out(words):
    remaining = iter("".join(words))
    assert all(character in remaining for character in mask("".join(words)).replace("•••", ""))


@pytest.mark.parametrize("sentence", ["try {} now", "用这个{}试试", "X={}"])
@pytest.mark.parametrize("signs", ["", "+/", "-_"])
def test_random_keys_of_no_known_issuer_are_masked(sentence, signs):
    draw, alphabet = random.Random(1), string.ascii_letters + string.digits + signs
    keys = ["".join(draw.choices(alphabet, k=32)) for _ in range(300)]
    assert sum(key[10:20] in mask(sentence.format(key)) for key in keys) <= 1


def test_in_source_code_a_name_is_no_secret():
    assert mask('password = hashed_value\npassword = "swordfish"', is_code=True).endswith(
        'value\npassword = "•••"'
    )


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


def test_under_one_real_note_in_a_hundred_loses_a_word():
    notes = [file.read_text("utf-8") for vault in corpora() for file in vault.rglob("*.md")]
    assert sum(mask(note) != note for note in notes) < len(notes) / 100
