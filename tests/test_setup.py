"""`setup`: the channel, the plain hooks, the clients' configs and AGENTS.md."""

import json
import os
import re

import pytest
from hook_support import HOOKS, WITHOUT_US, failing, injects
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FEEDBACK, SETTINGS, STATE, Repo

import feedback_hooks
from feedback_hooks.agents.client_config import our_commands
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.formats.json_edit import with_value

CLAUDE = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
GEMINI = ".gemini/settings.json"
CODEX = ".codex/hooks.json"
EVERY_CLIENT = [word for name in CLIENTS for word in ("--client", name)]


@pytest.fixture(autouse=True)
def no_client_on_path(monkeypatch, tmp_path):
    """PATH has git, the shell's tools and this package, whatever else the machine has."""
    programs = Repo(tmp_path / "programs")
    programs.script("feedback-hooks", f'exec "{os.environ["PATH"].split(os.pathsep)[0]}/feedback-hooks" "$@"')
    monkeypatch.setenv("PATH", f"{programs.root}:{WITHOUT_US['PATH']}")
    monkeypatch.setenv("SHELL", str(programs.script("login-shell", "exit 0")))
    return programs


@pytest.fixture
def empty(folder):
    folder.git("init", "-q")
    return folder


def installed_hooks(repo):
    return sorted(path.name for path in (repo.root / ".git/hooks").iterdir() if path.suffix != ".sample")


def clients_by_name(repo):
    return {health["client"]: health for health in repo.run("--format", "json", "doctor").data["clients"]}


@pytest.mark.usefixtures("unmeasured")
def test_after_setup_and_the_commit_that_it_prints_all_works(empty):
    said = empty.ok("setup", *EVERY_CLIENT).out
    empty.shell("sh", "-ec", "\n".join(re.findall(r"(?m)^  (git .*)", said)))
    assert empty.status() == []
    assert not empty.exists(SETTINGS)
    assert empty.read(".gitattributes") == "/.vibe/threads/** linguist-generated\n"
    assert "feedback-hooks brief" in empty.read("AGENTS.md")
    assert "must upgrade" not in said
    assert [client.name for client in CLIENTS.values() if client.trust not in said] == []
    assert [name for name, health in clients_by_name(empty).items() if health["configured"]] == list(CLIENTS)
    assert injects(empty)


def test_the_second_run_changes_nothing(empty):
    empty.ok("setup", *EVERY_CLIENT)
    before = empty.snapshot()
    assert empty.ok("setup", *EVERY_CLIENT).out == "Nothing to change: all is set up.\n"
    assert empty.snapshot() == before


def test_a_dry_run_lists_the_same_changes_and_writes_nothing(empty):
    planned = feedback_hooks.setup(empty.root, clients="codex", dry_run=True)
    assert os.listdir(empty.root) == [".git"]
    assert installed_hooks(empty) == []
    assert planned == feedback_hooks.setup(empty.root, clients="codex")


def test_clients_are_those_that_the_repository_or_path_shows_but_never_cursor(empty, no_client_on_path):
    assert "No agent client was found" in empty.ok("setup").out
    empty.write("CLAUDE.md", "")
    empty.write(".cursor/rules", "")
    no_client_on_path.script("codex", "true")
    assert empty.data("setup")["clients"] == ["claude", "codex"]


@pytest.mark.parametrize(
    "config",
    [
        '{\n\t"model": "é\\u00e9",\n\t"n": 1.50,\n\t"hooks": {\n\t\t"Stop": [{"hooks": [{"command": "x"}]}]\n\t}\n}',
        '\ufeff{\r\n    "permissions": {"allow": [ "a" , "b" ]}\r\n}\r\n',
        '{"env":{"A":"b"}}',
    ],
    ids=["tabs", "windows", "one line"],
)
def test_remove_gives_each_file_back_byte_for_byte_and_leaves_the_channel(repo, config):
    repo.write(CLAUDE, config)
    repo.write("AGENTS.md", "# Ours\r\n\r\nBe kind.\r\n")
    repo.write(".gitattributes", "*.png binary\n")
    repo.script(".git/hooks/pre-commit", "true")
    before = repo.snapshot()
    repo.ok("setup", *EVERY_CLIENT)
    assert not re.search(r"(?<!\r)\n", repo.read("AGENTS.md"))
    assert clients_by_name(repo)["claude"]["configured"]

    assert "Would delete" in repo.ok("setup", "--remove", "--dry-run").out
    assert repo.exists(CODEX)
    repo.ok("setup", "--remove")
    assert repo.snapshot() == before
    assert not repo.exists(".codex")
    assert installed_hooks(repo) == ["pre-commit"]
    assert repo.ok("setup", "--remove").out == "Nothing to remove.\n"


def test_what_clients_share_goes_with_the_last_of_them(repo):
    repo.ok("setup", "--client", "claude", "--client", "codex")
    changes = repo.data("setup", "--remove", "--client", "claude")["changes"]
    assert [(change["action"], change["path"]) for change in changes] == [("delete", LOCAL), ("delete", CLAUDE)]
    repo.ok("setup", "--remove", "--client", "codex")
    assert repo.status() == []
    assert installed_hooks(repo) == []


def test_remove_keeps_the_hooks_for_another_root(empty):
    api, web = Repo(empty.root / "api"), Repo(empty.root / "web")
    api.ok("setup")
    web.ok("setup")
    api.ok("setup", "--remove")
    assert "roots=web\n" in empty.read(".git/hooks/pre-push")


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        (CLAUDE, '{\n  // A comment.\n  "a": 1\n}', 2),
        (CLAUDE, '{"a": 1,\n"a": 2}', 2),
        (CLAUDE, "[]", 1),
        (CLAUDE, '{"hooks": {"Stop": "x"}}', 1),
        ("AGENTS.md", "Text.\n<!-- feedback-hooks: begin -->\nMore of theirs.\n", 2),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone_and_the_rest_is_done(repo, path, text, line):
    repo.write(path, text)
    ran = repo.run("--format", "json", "setup", "--client", "claude", "--client", "codex")
    assert ran.code == 2
    assert [(found["path"], found["line"]) for found in ran.data["diagnostics"]] == [(path, line)]
    assert ran.data["left_alone"] == [path]
    assert repo.read(path) == text
    assert repo.exists(CODEX)
    assert set(HOOKS) < set(installed_hooks(repo))


@pytest.mark.parametrize("target", ["../outside", ".git"])
def test_no_write_goes_through_a_symlink_out_of_the_work_tree(repo, target):
    (repo.root / target).mkdir(exist_ok=True)
    (repo.root / ".claude").symlink_to(target)
    (repo.root / "AGENTS.md").symlink_to(f"{target}/notes.md")
    repo.commit()
    assert repo.problems("setup", "--client", "claude") == [("unsafe-path", 1), ("unsafe-path", 1)]
    assert not repo.exists(f"{target}/settings.json")
    assert not repo.exists(f"{target}/notes.md")


def test_a_symlink_within_the_work_tree_stays_one(repo):
    repo.write("CLAUDE.md", "")
    (repo.root / "AGENTS.md").symlink_to("CLAUDE.md")
    assert "CLAUDE.md" in repo.data("setup")["to_commit"]
    assert "feedback-hooks brief" in repo.read("CLAUDE.md")
    repo.ok("setup", "--remove")
    assert (repo.root / "AGENTS.md").is_symlink()
    assert repo.read("CLAUDE.md") == ""


def test_an_outdated_block_is_replaced_but_not_one_that_a_formatter_wrapped(repo):
    repo.write("AGENTS.md", "A\n<!-- feedback-hooks: begin -->\nOld.\n<!-- feedback-hooks: end -->\nB\n")
    repo.ok("setup")
    assert re.fullmatch(r"(?s)A\n<!--.*brief.*-->\nB\n", repo.read("AGENTS.md"))
    repo.replace("AGENTS.md", "before you start", "before\n  you start")
    assert repo.data("setup")["changes"] == []


def test_a_guard_that_was_turned_off_stays_off(repo):
    repo.write(SETTINGS, "guard = false\n")
    assert "The guard stays off" in repo.ok("setup").out
    assert repo.read(SETTINGS) == "guard = false\n"


def test_a_channel_that_init_made_earlier_is_to_be_committed_too(empty):
    empty.ok("init")
    assert empty.data("setup")["to_commit"] == [FEEDBACK, STATE, ".gitattributes", "AGENTS.md"]


def test_ignored_files_are_not_to_be_committed(empty):
    empty.write(".git/info/exclude", ".vibe\n.codex\n")
    result = empty.data("setup", "--client", "codex")
    assert result["to_commit"] == [".gitattributes", "AGENTS.md"]
    assert any("in each work tree" in note for note in result["notes"])
    assert empty.exists(FEEDBACK)
    assert empty.exists(STATE)


def test_under_husky_the_lines_to_add_are_given_and_the_rest_is_done(repo):
    repo.git("config", "core.hooksPath", ".husky/_")
    assert repo.problems("setup", "--client", "claude") == [("hooks-path", 1)]
    assert repo.exists(CLAUDE)
    assert list(failing(repo)) == HOOKS


def test_bad_arguments_and_no_git_are_refused_before_anything_is_written(folder):
    assert folder.problems("setup") == [("not-a-repository", 1)]
    folder.git("init", "-q")
    assert folder.problems("setup", "--client", "clod") == [("usage", 1)]
    with pytest.raises(feedback_hooks.InvalidInputError, match="no runner called"):
        feedback_hooks.setup(folder.root, runner="husky")
    assert os.listdir(folder.root) == [".git"]


def test_doctor_says_whether_a_client_is_set_up_and_when_its_hook_last_ran(repo):
    repo.write("CLAUDE.md", "")
    assert clients_by_name(repo)["claude"]["fix"] == "feedback-hooks setup --client claude"
    repo.ok("setup")
    assert clients_by_name(repo)["claude"]["last_run"] is None
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(repo.root)}
    repo.ok("agent-hook", "--client", "claude", stdin=event)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+Z", clients_by_name(repo)["claude"]["last_run"])
    assert "its hook last ran just now" in repo.ok("doctor").out


@pytest.mark.parametrize(
    ("old", "new", "detail"),
    [
        ('"Stop"', '"Other"', "lacks our hook at Stop"),
        ("{", '{"disableAllHooks": true,', "turns all hooks off"),
        ("{", "{,", "cannot be read"),
    ],
)
def test_doctor_says_what_is_wrong_with_a_clients_config(repo, old, new, detail):
    repo.ok("setup", "--client", "claude")
    repo.replace(CLAUDE, old, new)
    assert clients_by_name(repo)["claude"]["detail"] == f"{CLAUDE} {detail}"
    assert "not set up" in repo.ok("doctor").out


def test_doctor_sees_a_command_that_hooks_find_and_a_login_shell_does_not(repo, no_client_on_path):
    repo.ok("setup", "--client", "codex")
    assert repo.problems("doctor") == []
    no_client_on_path.script("login-shell", "exit 1")
    assert "a login shell cannot find" in repo.ok("doctor").err
    assert "is not on PATH" in repo.ok("doctor", env=WITHOUT_US).err


# The local config.


def commands_in(repo, path):
    return our_commands(json.loads(repo.read(path)))


def test_the_local_config_is_at_the_main_trees_top_and_is_ignored(repo):
    excluded = repo.read(".git/info/exclude")
    api = Repo(repo.add_tree("a1").root / "api")
    api.ok("setup", "--client", "claude")
    assert commands_in(repo, LOCAL) == commands_in(api, CLAUDE)
    assert repo.status() == []
    api.ok("setup", "--remove")
    assert not repo.exists(".claude")
    assert repo.read(".git/info/exclude") == excluded


def test_a_local_config_keeps_its_own_settings_and_its_mode(repo):
    theirs = '{\n  "env": {"TOKEN": "x"}\n}\n'
    file = repo.write(LOCAL, theirs)
    file.chmod(0o600)
    repo.ok("setup", "--client", "claude")
    assert commands_in(repo, LOCAL) == commands_in(repo, CLAUDE)
    assert file.stat().st_mode & 0o777 == 0o600
    repo.ok("setup", "--remove")
    assert repo.read(LOCAL) == theirs


def test_the_local_config_follows_an_adapted_command_so_that_it_runs_once(repo):
    repo.ok("setup", "--client", "claude")
    repo.write(CLAUDE, repo.read(CLAUDE).replace('"feedback-hooks agent-hook', '"uv run feedback-hooks agent-hook'))
    assert "runs our hooks twice" in repo.run("doctor").err
    repo.ok("setup")
    assert {event: sorted(found) for event, found in commands_in(repo, LOCAL).items()} == {
        event: sorted(found) for event, found in commands_in(repo, CLAUDE).items()
    }
    assert "twice" not in repo.run("doctor").err
    assert repo.data("setup")["changes"] == []


@pytest.mark.parametrize(
    ("client", "path", "config"),
    [
        ("claude", LOCAL, {"disableAllHooks": True}),
        ("claude", "../home/settings.json", {"disableAllHooks": True}),
        ("gemini", GEMINI, {"hooksConfig": {"enabled": False}}),
        ("gemini", f"../home/{GEMINI}", {"hooksConfig": {"enabled": False}}),
    ],
)
def test_hooks_that_are_turned_off_are_said_to_be_off(repo, client, path, config):
    home = str(repo.root.parent / "home")
    repo = repo.with_env(CLAUDE_CONFIG_DIR=home, GEMINI_CLI_HOME=home)
    repo.write(path, config)
    assert "turns all hooks off" in repo.ok("setup", "--client", client).err
    health = clients_by_name(repo)[client]
    assert not health["configured"]
    assert health["detail"].endswith(f"{path.removeprefix('..')} turns all hooks off")


def test_a_more_specific_config_turns_hooks_on_again(repo):
    repo.write(CLAUDE, {"disableAllHooks": True})
    repo.write(LOCAL, {"disableAllHooks": False})
    assert repo.problems("setup", "--client", "claude") == []
    assert clients_by_name(repo)["claude"]["configured"]


@pytest.mark.parametrize(
    "config",
    [
        '// Top\n{\n  // Why\n  "url": "https://x/*y*/", /* a */\n  "ui": {\n    "a": 1\n  } // Last\n}\n// End',
        '{\r\n  /* One\r\n     two */\r\n  "hooks": {\r\n    "AfterTool": [\r\n      {"hooks": []} // Mine\r\n'
        "    ]\r\n  }\r\n}\r\n",
    ],
    ids=["everywhere", "windows"],
)
def test_comments_in_geminis_settings_are_read_and_kept(repo, config):
    repo.write(GEMINI, config)
    repo.ok("setup", "--client", "gemini")
    assert clients_by_name(repo)["gemini"]["configured"]
    assert repo.data("setup")["changes"] == []
    repo.ok("setup", "--remove")
    assert repo.read(GEMINI) == config


@pytest.mark.parametrize("config", ['{"a": 1} // Mine', "// Mine\n", "{\n  // Mine\n}\n"])
def test_a_comment_outlasts_a_line_that_changes(repo, config):
    repo.write(GEMINI, config)
    repo.ok("setup", "--client", "gemini")
    assert clients_by_name(repo)["gemini"]["configured"]
    repo.ok("setup", "--remove")
    assert "// Mine" in repo.read(GEMINI)
    assert "agent-hook" not in repo.read(GEMINI)


# The instructions.


def files_with_the_block(repo):
    return sorted(file.name for file, data in repo.snapshot().items() if b"feedback-hooks brief" in data)


def test_a_new_agents_file_opens_with_a_title_and_names_the_files_to_read(repo):
    repo.write(SETTINGS, 'channel_dir = "notes"')
    repo.ok("setup")
    text = repo.read("AGENTS.md")
    assert text.startswith("# ")
    assert "`notes/FEEDBACK.md`, `notes/STATE.md` and `notes/threads/`" in text
    repo.ok("setup", "--remove")
    assert not repo.exists("AGENTS.md")


@pytest.mark.parametrize(
    ("client", "files", "own"),
    [
        ("gemini", {}, ["GEMINI.md"]),
        ("gemini", {GEMINI: {"context": {"fileName": ["GEMINI.md", "AGENTS.md"]}}}, []),
        ("gemini", {GEMINI: {"context": {"fileName": "CONTEXT.md"}}}, ["CONTEXT.md"]),
        ("gemini", {"GEMINI.md": "@./AGENTS.md\n"}, []),
        ("claude", {}, []),
        ("claude", {"CLAUDE.md": "Be kind.\n"}, ["CLAUDE.md"]),
        ("claude", {"CLAUDE.md": "@AGENTS.md\n"}, []),
        ("codex", {"AGENTS.override.md": "Be kind.\n"}, ["AGENTS.override.md"]),
        ("codex", {"AGENTS.override.md": ""}, []),
    ],
)
def test_the_block_is_where_the_client_reads(repo, client, files, own):
    for path, content in files.items():
        repo.write(path, content)
    before = repo.snapshot()
    repo.ok("setup", "--client", client)
    assert files_with_the_block(repo) == ["AGENTS.md", *own]
    assert repo.data("setup")["changes"] == []
    repo.ok("setup", "--remove")
    assert repo.snapshot() == before


@pytest.mark.parametrize("opening", ["", "# Ours\n\n", "---\na: b\n---\n\n# Ours\n\n"])
@pytest.mark.parametrize("block", ["", "\n<!-- feedback-hooks: begin -->\nOld.\n<!-- feedback-hooks: end -->\n"])
def test_in_a_long_file_the_block_goes_where_codex_still_reads(repo, opening, block):
    theirs = opening + "Größe matters.\n" * 2100
    repo.write("AGENTS.md", theirs + block)
    repo.ok("setup")
    assert repo.read("AGENTS.md").startswith(f"{opening}<!-- feedback-hooks: begin")
    assert repo.data("setup")["changes"] == []
    repo.ok("setup", "--remove")
    assert repo.read("AGENTS.md") == theirs


def test_a_link_that_git_checked_out_as_a_file_leads_to_its_target(repo):
    repo.write("docs/agents.md", "# Ours\n")
    repo.write("docs/codex/hooks.json", "{}")
    links = {"AGENTS.md": "CLAUDE.md", "CLAUDE.md": "docs/agents.md", ".codex": "docs/codex"}
    for link, target in links.items():
        (repo.root / link).symlink_to(target)
    repo.commit()
    clone = repo.clone("clone", "-c", "core.symlinks=false")
    clone.ok("setup", "--client", "claude", "--client", "codex")
    assert {link: clone.read(link) for link in links} == links
    assert clone.read("docs/agents.md").count("feedback-hooks brief") == 1
    assert clients_by_name(clone)["codex"]["configured"]
    clone.ok("setup", "--remove")
    assert {link: clone.read(link) for link in links} == links
    assert clone.read("docs/agents.md") == "# Ours\n"


# Where git's hooks are off.


@pytest.mark.parametrize("value", ["", "/dev/null"])
def test_in_geminis_shell_gits_hooks_are_said_to_be_off(repo, value):
    repo.ok("setup")
    shell = repo.with_env(GIT_CONFIG_COUNT="1", GIT_CONFIG_KEY_0="core.hooksPath", GIT_CONFIG_VALUE_0=value)
    assert [hook for hook, health in failing(shell).items() if "turned off in this shell" in health["detail"]] == HOOKS
    for command in (["setup"], ["setup", "--remove"], ["setup", "--runner", "prek"], ["install"], ["uninstall"]):
        ran = shell.run(*command)
        assert ran.code == 2
        assert "git's hooks are turned off in this shell" in ran.err
    assert failing(repo) == {}


def test_under_jj_gits_hooks_are_said_to_be_off(repo):
    repo.write(".jj/.gitignore", "/*\n")
    assert "jj runs none" in repo.ok("setup").err
    assert [hook for hook, health in failing(repo).items() if "jj runs none" in health["detail"]] == HOOKS


JSON_VALUES = st.recursive(
    st.none() | st.text(max_size=3) | st.integers(2, 9),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.sampled_from('ab"},'), values, max_size=3),
    max_leaves=8,
)


@settings(max_examples=60)
@given(JSON_VALUES, JSON_VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_an_edited_json_text_holds_the_new_value(old, new, indent):
    assert json.loads(with_value(json.dumps({"k": old}, indent=indent), {"k": new})) == {"k": new}
