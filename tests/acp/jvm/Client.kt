// Usage: ClientKt COMMAND [ARGUMENT]. The same run as ../sdk_client.mjs, and then it loads the session.

import com.agentclientprotocol.client.*
import com.agentclientprotocol.common.*
import com.agentclientprotocol.model.*
import com.agentclientprotocol.protocol.Protocol
import com.agentclientprotocol.transport.StdioTransport
import kotlin.system.exitProcess
import kotlinx.coroutines.*
import kotlinx.coroutines.flow.*
import kotlinx.io.*
import kotlinx.serialization.json.JsonElement

object Approver : ClientSessionOperations {
    override suspend fun requestPermissions(
        toolCall: SessionUpdate.ToolCallUpdate,
        permissions: List<PermissionOption>,
        _meta: JsonElement?,
    ): RequestPermissionResponse {
        val allow = permissions.first { it.kind == PermissionOptionKind.ALLOW_ONCE }
        return RequestPermissionResponse(RequestPermissionOutcome.Selected(allow.optionId))
    }

    override suspend fun notify(notification: SessionUpdate, _meta: JsonElement?) {}
}

suspend fun ClientSession.run(text: String) {
    val end = prompt(listOf(ContentBlock.Text(text))).last() as Event.PromptResponseEvent
    println(end.response.stopReason.name.lowercase())
}

fun main(arguments: Array<String>): Unit = runBlocking {
    val agent = ProcessBuilder(*arguments).redirectError(ProcessBuilder.Redirect.INHERIT).start()
    val input = agent.inputStream.asSource().buffered()
    val protocol = Protocol(this, StdioTransport(this, Dispatchers.IO, input, agent.outputStream.asSink().buffered()))
    val client = Client(protocol)
    protocol.start()
    client.initialize(ClientInfo())

    val here = SessionCreationParameters(System.getProperty("user.dir"), emptyList())
    val session = client.newSession(here) { _, _ -> Approver }
    session.setMode(SessionModeId("ask"))
    session.run("fan out")
    launch(Dispatchers.IO) {
        readln()
        session.cancel()
    }
    session.run("stall")
    client.loadSession(session.sessionId, here) { _, _ -> Approver }

    agent.outputStream.close()
    exitProcess(withContext(Dispatchers.IO) { agent.waitFor() })
}
