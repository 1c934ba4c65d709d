package subagentd.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import subagentd.rpc.Json;

/** A root session, its descendants and what they ask of the user. It knows events, and no daemon or screen. */
public final class Tree {
  private final Session root = new Session(null);
  private final List<Session> sessions = new ArrayList<>(List.of(root));
  private final Map<String, Session> sessionsById = new HashMap<>();
  private final Map<String, Ask> asks = new LinkedHashMap<>();
  private long lastSeq;

  public Session root() {
    return root;
  }

  /** Until it has a root's id, it is only the user's choices for a session to come. */
  public boolean isDraft() {
    return root.id() == null;
  }

  public void begin(String rootId) {
    root.setId(rootId);
    sessionsById.put(rootId, root);
  }

  /** In the order that they started, and only ever added to. */
  public List<Session> sessions() {
    return Collections.unmodifiableList(sessions);
  }

  /** The oldest first. */
  public List<Ask> asks() {
    return List.copyOf(asks.values());
  }

  public long lastSeq() {
    return lastSeq;
  }

  /** Returns false for an event that was seen before, or that is another tree's. */
  public boolean apply(Json event) {
    if (event.has("seq") && event.integer("seq") <= lastSeq) {
      return false;
    }
    if (event.text("type").equals("session.started") && sessionsById.containsKey(event.text("parentId"))) {
      addChild(event);
    }
    Session session = sessionsById.get(event.text("sessionId"));
    if (session == null) {
      return false;
    }
    lastSeq = Math.max(lastSeq, event.integer("seq"));
    session.apply(event);
    switch (event.text("type")) {
      case "turn.started" -> linkToCall(session, event);
      case "approval.requested" -> open(session, Ask.Kind.APPROVAL, event.text("approvalId"), event);
      case "question.asked" -> open(session, Ask.Kind.QUESTION, event.text("questionId"), event);
      case "approval.resolved" -> settle(session, event.text("approvalId"));
      case "question.answered" -> settle(session, event.text("questionId"));
      default -> { }
    }
    return true;
  }

  private void addChild(Json started) {
    var child = new Session(sessionsById.get(started.text("parentId")));
    child.setId(started.text("sessionId"));
    sessions.add(child);
    sessionsById.put(child.id(), child);
  }

  private static void linkToCall(Session session, Json turn) {
    if (session.parent() != null) {
      session.parent().transcript().callOf(turn).ifPresent(call -> call.setChild(session));
    }
  }

  private void open(Session session, Ask.Kind kind, String id, Json event) {
    Optional<Entry> call = session.transcript().callOf(event);
    call.ifPresent(waiting -> waiting.setStatus(Status.WAITING));
    asks.put(id, new Ask(kind, id, event, call.map(Entry::event).orElse(Json.of()).object("input")));
    session.countAsks(1);
  }

  private void settle(Session session, String id) {
    Ask ask = asks.remove(id);
    if (ask != null) {
      session.countAsks(-1);
      session.transcript().callOf(ask.details()).ifPresent(call -> call.setStatus(Status.RUNNING));
    }
  }
}
