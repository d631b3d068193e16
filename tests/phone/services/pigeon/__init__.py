"""A chat service that only a test has. It is all that a new one needs, but for its name and its words."""

from vaultcollab.phone.transport.chat_connector import ChatConnector
from vaultcollab.phone.transport.chat_service import BaseChatService
from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.transport.escaping import UNCHANGED
from vaultcollab.phone.transport.messages import Heard, Incoming, Outcome
from vaultcollab.phone.transport.pairing import Invitation, Match, await_code, new_code
from vaultcollab.store.journal.chat_messages import Content
from vaultcollab.store.journal.outbox import Result


class PigeonChat(ChatConnector):
    limits = Limits("Pigeon", 1000, escaping=UNCHANGED, is_a_chat=True)

    def _call(self, method, **fields):
        url = f"{self._channel.url}/{method}"
        return self._http.call("POST", url, json={"token": self._channel.token, **fields})

    def _send(self, message):
        answer = self._call("send", to=self._channel.person, text=message.text)
        return Outcome(Result.ACCEPTED, message_id=answer.fields["id"].text, at=answer.at)

    def listen(self, cursor, *, wait=True):
        messages = [
            Incoming(each["id"].text, each["from"].text, Content.TEXT, each["text"].text)
            for each in self._call("receive", after=cursor).fields["messages"]
        ]
        return Heard(messages, messages[-1].id if messages else cursor)


class PigeonService(BaseChatService):
    server = "https://pigeon.invalid"
    aliases = ("鸽子",)

    def connector(self, channel):
        return PigeonChat(channel)

    def pair(self, channel, guide):
        code = new_code()
        guide.invite(Invitation(channel.url, code, f"Send {code}"))
        message, heard = await_code(PigeonChat(channel), code, guide)
        return Match(channel._replace(person=message.sender), heard)


SERVICE = PigeonService()
