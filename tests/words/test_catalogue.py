import ast
from importlib import import_module
from string import Formatter

from tests.support.needs import PROJECT
from vaultcollab import words

CATALOGUE = {
    f"{prefix}.{name}": pair
    for prefix, module in words._MODULES.items()
    for name, pair in import_module(f"vaultcollab.words.{module}").WORDS.items()
}
ERRORS = ("VaultcollabError", "UsageError", "RefusedError", "WaitTimeoutError", "DamagedJournalError")
FRAGMENTS = ("error.did_you_mean", "error.a_file", "error.one_or_other", "error.folders_deep")
PREFIXES = {**dict.fromkeys(ERRORS, "error."), "alert": "push.alert.", "describe_problem": "problem."}


def fields(sentence):
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


def uses():
    for file in (PROJECT / "vaultcollab").rglob("*.py"):
        for call in (node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.Call)):
            name = ast.unparse(call.func)
            last = name.rpartition(".")[2]
            key = next((a.value for a in call.args[:2] if isinstance(a, ast.Constant)), None)
            if key and (last in (*PREFIXES, "say", "Phrase", "WrongValueError") or name == "dialogue.tell"):
                on_terminal = name == "terminal.say" or (name, file.name) == ("self.say", "terminal.py")
                in_wizard = "dialogue." in name or (name, file.name) == ("self.say", "dialogue.py")
                prefix = (
                    "cli." if on_terminal else "chat.pair." if name == "guide.say" else "wizard." * in_wizard
                )
                yield PREFIXES.get(last, prefix) + key, {k.arg for k in call.keywords}


def test_both_languages_take_the_same_values_and_errors_have_a_remedy():
    for key, (english, chinese) in CATALOGUE.items():
        assert fields(english) == fields(chinese), key
        if key.startswith(("error.", "problem.")) and key not in FRAGMENTS:
            assert english.count("\n") == chinese.count("\n") == 1, key


def test_every_sentence_in_use_exists_and_gets_its_values():
    found = list(uses())
    assert len(found) > 200
    for key, given in found:
        of_its_note = {"title"} if key.startswith("push.alert.") else set()
        assert None in given or fields(CATALOGUE[key][0]) <= given | of_its_note, key
