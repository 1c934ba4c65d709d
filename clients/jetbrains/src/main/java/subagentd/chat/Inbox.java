package subagentd.chat;

import java.util.List;
import subagentd.model.Ask;
import subagentd.model.Tree;
import subagentd.rpc.Json;

/** What waits for the user, and the answers to it. An approval or a question leaves when the daemon says so. */
public final class Inbox {
  private final Chat chat;
  private Ask trust;
  private Tree trustAskedIn;

  public Inbox(Chat chat) {
    this.chat = chat;
  }

  /** The user opened the question of trust themselves, so it hides the rest until it is answered. */
  public List<Ask> asks() {
    return trust != null && trustAskedIn == chat.tree() ? List.of(trust) : chat.tree().asks();
  }

  /** {@code remember} is null, {@code session} or {@code workspace}. */
  public void allow(Ask approval, String remember) {
    chat.files().reportUnsaved();
    chat.call("approval/respond", "approvalId", approval.id(), "decision", "allow", "remember", remember);
  }

  public void deny(Ask approval, String why) {
    chat.call("approval/respond", "approvalId", approval.id(), "decision", "deny", "message", unlessBlank(why));
  }

  /** A blank answer declines. */
  public void answer(Ask question, String answer) {
    chat.call("question/respond", "questionId", question.id(), "answer", unlessBlank(answer));
  }

  /** Asks the user about what the workspace's own files want. */
  public void reviewTrust() {
    chat.callOnWorkspace("workspace/grants").thenAccept(grants -> {
      boolean anyWait = !grants.objects("waiting").isEmpty();
      trust = anyWait ? new Ask(Ask.Kind.TRUST, grants.text("digest"), grants, Json.of()) : null;
      trustAskedIn = chat.tree();
      chat.setReport(anyWait ? null : Report.news("Nothing in this project waits for trust."));
    });
  }

  /** By its digest, so that only what the user was shown is trusted. */
  public void trust(Ask grants) {
    withholdTrust();
    chat.call("workspace/trust", "workspace", chat.ide().workspace().toString(), "digest", grants.id())
        .thenRun(() -> chat.setReport(Report.news("Trusted, from the next turn on.")));
  }

  public void withholdTrust() {
    trust = null;
    chat.setReport(null);
  }

  private static String unlessBlank(String text) {
    return text.isBlank() ? null : text.strip();
  }
}
