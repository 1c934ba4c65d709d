package subagentd.rpc;

/** Why a request failed, in words for the user. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean connectionLost;

  Refusal(String message, boolean connectionLost) {
    super(message);
    this.connectionLost = connectionLost;
  }

  /** If so, the daemon did not refuse: there was no answer. */
  public boolean isConnectionLost() {
    return connectionLost;
  }
}
