"""`setup`: the first commands as one conversation. Each step is whole, or not begun."""

from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.interface.cli.wizard import agents, phone, vault, watcher
from vaultcollab.interface.cli.wizard.dialogue import Dialogue


def guide(terminal: Terminal, language: str | None, route: phone.ServiceFlags) -> None:
    dialogue = Dialogue(terminal)
    try:
        _go_through(dialogue, language, route)
    except (KeyboardInterrupt, EOFError):  # Ctrl+C and Ctrl+D
        dialogue.tell("interrupted")
        raise


def _go_through(dialogue: Dialogue, language: str | None, route: phone.ServiceFlags) -> None:
    vault.greet(dialogue, language)
    dialogue.begin("vault")
    if (site := vault.choose(dialogue)) is None:
        dialogue.tell("no_vault")
        return
    dialogue.begin("agents")
    team = agents.choose(dialogue, site)
    vault.adopt_or_create(dialogue, site, team.names)
    left_to_do = agents.connect(dialogue, team)
    dialogue.begin("phone")
    is_new_phone = phone.set_up(dialogue, route)
    phone.offer_a_report(dialogue)
    dialogue.begin("service")
    watcher.start_watcher(dialogue)
    dialogue.begin("trial")
    watcher.ask_the_phone(dialogue, by_default=is_new_phone)
    watcher.conclude(dialogue, left_to_do)
