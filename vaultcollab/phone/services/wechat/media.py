"""WeChat's files: how an item names one, and the cipher in which its servers hold them."""

import base64
import binascii
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from vaultcollab.mail.attachments import chunks_of
from vaultcollab.phone.transport.http_client import ForeignAddressError, ServiceError
from vaultcollab.phone.transport.json_document import Document
from vaultcollab.phone.transport.messages import Outcome, Upload
from vaultcollab.phone.transport.urls import is_on_server, origin_of
from vaultcollab.store.journal.chat_messages import ChatFile, FileKind
from vaultcollab.store.journal.outbox import Result

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers import Cipher, modes

BLOCK = 16  # bytes, as the key has
_CDN = "https://novac2c.cdn.weixin.qq.com"
_TENCENTS_HOSTS = (".weixin.qq.com", ".wechat.com")
_ITEMS = {
    "image_item": FileKind.PICTURE,
    "voice_item": FileKind.VOICE,
    "file_item": FileKind.OTHER,
    "video_item": FileKind.VIDEO,
}


def files_in(item: Document, server: str) -> Iterator[ChatFile]:
    """Speech that comes with its transcript is words."""
    for field, kind in _ITEMS.items():
        if (file := item[field]).is_an_object and not file["text"]:
            media, name = file["media"], file["file_name"].text or "voice.silk" * (kind is FileKind.VOICE)
            query = {"encrypted_query_param": media["encrypt_query_param"].text}
            address = media["full_url"].text or address_on_the_cdn(server, "download", query)
            yield ChatFile(kind, name, file["len"].number, address, file["aeskey"].text or _key_in(media))


def _key_in(media: Document) -> str:
    """In hex. It comes as base64, of either its bytes or their hex digits."""
    try:
        key = base64.b64decode(media["aes_key"].text)
    except (binascii.Error, ValueError):
        return media["aes_key"].text  # `decrypted` refuses it
    return key.hex() if len(key) == BLOCK else key.decode("ascii", "replace")


def address_on_the_cdn(server: str, action: str, query: dict[str, str]) -> str:
    """A server that is not Tencent's has its own."""
    return f"{_CDN if _is_tencents(server) else server}/c2c/{action}?{urlencode(query)}"


def checked_address(url: str, server: str) -> str:
    if not (is_on_server(url, server) or (_is_tencents(server) and _is_tencents(url))):
        raise ForeignAddressError
    return url


def _is_tencents(url: str) -> bool:
    scheme, host = origin_of(url) or ("", "")
    return scheme == "https" and host.endswith(_TENCENTS_HOSTS)


def _cipher(key: bytes) -> "Cipher[modes.ECB]":
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes  # 8 MB, so only for a file

    return Cipher(algorithms.AES128(key), modes.ECB())


def decrypted(chunks: Iterable[bytes], key: str) -> Iterator[bytes]:
    from cryptography.hazmat.primitives.padding import PKCS7

    try:
        decryptor, unpadder = _cipher(bytes.fromhex(key)).decryptor(), PKCS7(8 * BLOCK).unpadder()
        for chunk in chunks:
            yield unpadder.update(decryptor.update(chunk))
        yield unpadder.update(decryptor.finalize()) + unpadder.finalize()
    except ValueError:  # the key, the length or the padding is wrong
        raise ServiceError(Outcome(Result.UNSENDABLE, "AES")) from None


class EncryptedFile:
    """A request's body, whose length is known before it is read."""

    def __init__(self, upload: Upload, key: bytes) -> None:
        self._upload, self._key = upload, key

    def __len__(self) -> int:
        return (self._upload.size // BLOCK + 1) * BLOCK

    def __iter__(self) -> Iterator[bytes]:
        from cryptography.hazmat.primitives.padding import PKCS7

        encryptor, padder = _cipher(self._key).encryptor(), PKCS7(8 * BLOCK).padder()
        with self._upload.file.open("rb") as stream:
            for chunk in chunks_of(stream):
                yield encryptor.update(padder.update(chunk))
        yield encryptor.update(padder.finalize()) + encryptor.finalize()
