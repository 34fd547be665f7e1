"""Single commands: run again with nothing changed, and run in full."""

from benchmark.bench import measure, milliseconds
from benchmark.repositories import GATE, NO_CACHE, entries, new_repository

ROUNDS = 40


def run_again(bench):
    def next_with_a_gate(installation, label):
        repository = new_repository(bench, f"next-{label}", installation, entries(5))
        repository.run("gate", "open", "testing", "--id", "3")
        return lambda: repository.run("next")

    def validate(installation, label):
        repository = new_repository(bench, f"validate-{label}", installation, entries(5))
        return lambda: repository.run("validate")

    def pre_commit(installation, label):
        repository = new_repository(bench, f"pre-commit-{label}", installation, entries(5))
        return lambda: repository.run("hook", "pre-commit")

    def pre_commit_with_many_issues(installation, label):
        repository = new_repository(bench, f"settled-{label}", installation, entries(5000))
        repository.settle_every_issue()
        repository.commit_all()
        return lambda: repository.run("hook", "pre-commit")

    bench.table_of_interpreters("Run again, with nothing changed")
    bench.row_beside_release("`next`, with a gate open", next_with_a_gate, 2.2, ROUNDS)
    bench.row_beside_release("`validate`", validate, None, ROUNDS)
    bench.row_beside_release("`hook pre-commit`", pre_commit, 2.4, ROUNDS)
    bench.row_beside_release("`hook pre-commit`, with 5,000 settled issues", pre_commit_with_many_issues, 3.0, 20)


def checking(bench):
    repository = new_repository(bench, "checking", bench.ours, entries(20), inject=False)
    repository.run("gate", "open", "testing", "--id", "3")
    repository.run("schema", "export", "schemas", "testing")
    peer = ["check-jsonschema", "--schemafile", "schemas/gate-testing.schema.json", GATE]
    runs = {
        "ours": lambda: repository.run("validate", env=NO_CACHE),
        "peer": lambda: measure(repository.folder, peer),
    }
    seconds = bench.seconds_of(runs, rounds=20)
    name = "`validate`, 20 new entries and a gate"
    bench.table("A full run", "Time", "`check-jsonschema` on the gate", "Ratio", "At most")
    ratio = bench.judged(name, seconds["ours"] / seconds["peer"], 0.6)
    bench.row(name, milliseconds(seconds["ours"]), milliseconds(seconds["peer"]), *ratio)
