package subagentd.model;

import subagentd.rpc.Json;

/**
 * Something that waits for the user.
 *
 * @param details the event that asks, or the daemon's list of what a workspace wants trusted
 * @param input the arguments of the call that waits, if one does
 */
public record Ask(Kind kind, String id, Json details, Json input) {
  /** What is asked for. */
  public enum Kind { APPROVAL, QUESTION, TRUST }
}
