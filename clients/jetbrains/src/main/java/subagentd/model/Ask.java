package subagentd.model;

import subagentd.rpc.Json;

/** Something that waits for the user: the event that asks, or the daemon's list of what a workspace wants trusted. */
public record Ask(Kind kind, String id, Json details) {
  /** What is asked for. */
  public enum Kind { APPROVAL, QUESTION, TRUST }
}
