package subagentd.chat;

import java.util.function.Consumer;
import javax.swing.Timer;
import subagentd.model.Tree;
import subagentd.rpc.Daemon;
import subagentd.rpc.Json;
import subagentd.rpc.Refusal;

/** Feeds one tree its events, with none lost or repeated, across new connections and after falling behind. */
final class Subscription {
  private static final int PAUSE_AFTER_LAG_MS = 200;

  private final Tree tree = new Tree();
  private final Daemon daemon;
  private final Consumer<String> onRefusal;
  private final Timer afterLag = new Timer(PAUSE_AFTER_LAG_MS, event -> renew());
  private boolean accepted;
  private boolean ended;
  private long replayEnd;

  Subscription(Daemon daemon, Consumer<String> onRefusal) {
    this.daemon = daemon;
    this.onRefusal = onRefusal;
    afterLag.setRepeats(false);
  }

  Tree tree() {
    return tree;
  }

  boolean isReplaying() {
    return daemon.isConnected() && tree.lastSeq() < replayEnd;
  }

  void renew() {
    if (ended || tree.isDraft() || !daemon.isConnected()) {
      return;
    }
    daemon.call("session/subscribe", "sessionId", tree.root().id(), "afterSeq", tree.lastSeq())
        .whenComplete((reply, failure) -> {
          if (reply != null) {
            accepted = true;
            replayEnd = reply.integer("lastSeq");
          } else if (!ended && failure instanceof Refusal refusal && !refusal.isConnectionLost()) {
            onRefusal.accept(refusal.getMessage());
          }
        });
  }

  /** Returns whether the tree has changed. */
  boolean take(String method, Json params) {
    if (method.equals("session/lagged") && params.text("sessionId").equals(tree.root().id())) {
      afterLag.restart();
    }
    // What comes before our reply is left from an earlier subscription, which may have been to this same tree.
    return accepted && method.equals("session/event") && tree.apply(params);
  }

  void end() {
    ended = true;
    if (!tree.isDraft() && daemon.isConnected()) {
      daemon.call("session/unsubscribe", "sessionId", tree.root().id());
    }
  }
}
