import os
import shutil

# Version 0.13.1 cannot read any agent's configOptions (agentclientprotocol/kotlin-sdk#63, mended since), and predates
# usage_update. Remove this with a newer one.
FILTER = r"""sed -u -e '/"sessionUpdate":"\(config_option\|usage\)_update"/d' -e 's/,"configOptions":.*\]}}$/}}/'"""


def test_the_kotlin_sdk(world, fan_out):
    agent = world.write(world.root / "filtered", f"{fan_out.agent} | {FILTER}\n")
    built = os.environ["ACP_JVM_CLIENT"]
    options = ("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", f"{built}/classes:{built}/dependency/*")
    fan_out.run(shutil.which("java"), *options, "ClientKt", "sh", agent)
    fan_out.check()
