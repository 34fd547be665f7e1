"""A project with a billing folder that a rule protects, and an agent whose tool calls really run."""

from dialects import Agent

RULE = "Leave billing alone"
TAX = "billing/tax.py"
TAX_TEXT = "".join(f"rate_{number} = {number}\n" for number in range(20))


def set_up_project(repo):
    repo.write(TAX, TAX_TEXT)
    repo.write("billing/invoices/send.py", "send()\n")
    repo.write("app.py", "run()\n")
    repo.write(".gitignore", "*.log\n__pycache__/\n")
    repo.commit("Add the project")


def started(tree, client="claude"):
    agent = Agent(tree, client, f"session-in-{tree.root.name}")
    agent.start()
    agent.prompt()
    return agent


def call(agent, script):
    """Run a shell line as one tool call, and return what the agent is told about it."""
    tool = {"tool_name": "Bash", "tool_input": {"command": script}}
    denial = agent.before_tool(**tool)
    if not denial:
        agent.tree.as_agent().shell("sh", "-ec", script)
    return denial + agent.after_tool(**tool)


def by_person(tree, script):
    tree.shell("sh", "-ec", script)
