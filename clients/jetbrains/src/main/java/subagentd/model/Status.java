package subagentd.model;

import java.util.Arrays;
import java.util.Locale;

/** Of a session or a tool call. */
public enum Status {
  IDLE, RUNNING, WAITING, COMPLETED, CANCELLED, DENIED, FAILED, LIMIT_REACHED, INTERRUPTED;

  /** One that a later daemon adds counts as a failure, never as a success. */
  public static Status named(String name) {
    return Arrays.stream(values()).filter(each -> each.name().equalsIgnoreCase(name)).findAny().orElse(FAILED);
  }

  public boolean isBusy() {
    return this == RUNNING || this == WAITING;
  }

  public String label() {
    return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
