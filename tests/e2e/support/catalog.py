"""Agent files to write, and what the daemon makes of them."""


def agent_file(name, fields="", description="Does one thing."):
    """`fields` begin on line 4."""
    return f"---\nname: {name}\ndescription: {description}\n{fields}\n---\nYou are {name}.\n"


class Listing:
    def __init__(self, world):
        reply = world.connect().call("agent/list", workspace=str(world.workspace))
        self.agents = {agent["name"]: agent for agent in reply["agents"]}
        self.diagnostics = reply["diagnostics"]

    def __getitem__(self, name):
        assert name in self.agents, self.diagnostics
        return self.agents[name]

    def __contains__(self, name):
        return name in self.agents

    def from_files(self):
        return {name for name, agent in self.agents.items() if "path" in agent}

    def about(self, path):
        """The diagnostics of one file, each as `line severity message`."""
        found = (each for each in self.diagnostics if each["path"] == str(path))
        return "\n".join(f"{each['line']} {each['severity']} {each['message']}" for each in found)
