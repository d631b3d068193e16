import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.home import python
from vaultcollab.format.encoding import MIXED, decode

TEXT = "第一行 first\n第二行\n"


@pytest.mark.parametrize(
    ("data", "text", "encoding", "certain"),
    [
        (TEXT.encode(), TEXT, "utf-8", True),
        (TEXT.encode("utf-8-sig"), TEXT, "utf-8", True),
        (TEXT.encode("utf-16"), TEXT, "utf-16-le", True),
        (f"\ufeff{TEXT}".encode("utf-16-be"), TEXT, "utf-16-be", True),
        (TEXT.encode("utf-32"), TEXT, "utf-32-le", True),
        ("".encode("utf-16"), "", "utf-16-le", True),
        (TEXT.encode("gbk"), TEXT, "gb18030", False),
        ("café – 5 €\n".encode("cp1252"), "café – 5 €\n", "cp1252", False),
        (TEXT.encode("utf-16-le"), TEXT, "utf-16-le", False),
        ("结果 a.txt\0b.txt\n".encode(), "结果 a.txt\0b.txt\n", "utf-8", False),
        (TEXT.encode() + "尾巴\r\n".encode("utf-16-le"), f"{TEXT}尾巴\n", MIXED, False),
        (
            TEXT.encode() + "尾巴\r\n".encode("utf-16") + "再来\n".encode(),
            f"{TEXT}尾巴\n再来\n",
            MIXED,
            False,
        ),
        (TEXT.encode() + "尾巴\r\n".encode("gbk"), f"{TEXT}尾巴\n", MIXED, False),
        (b"\x81 broken\n", "\\x81 broken\n", MIXED, False),
    ],
    ids=range(14),
)
def test_bytes_to_text(data, text, encoding, certain):
    decoded = decode(data)
    assert decoded.text == text
    assert decoded.encoding == encoding
    assert decoded.certain == certain


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()).text == text


@given(
    st.binary() | st.lists(st.sampled_from([b"\0", b"\n", b"\xff\xfe", b"a", "字".encode()])).map(b"".join)
)
def test_any_bytes_give_text_that_can_be_added_to(data):
    assert decode(data).encode("x\n")


def test_utf8_does_not_load_the_library():
    script = "import sys, vaultcollab.format.encoding as e; e.decode(b'x'); print('bs4' in sys.modules)"
    assert subprocess.check_output(python(script)).strip() == b"False"
