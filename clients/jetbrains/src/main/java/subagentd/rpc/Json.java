package subagentd.rpc;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import java.util.List;
import java.util.function.Function;

/** A JSON object as the protocol uses one: a field that is absent reads as empty, and null is never sent. */
public final class Json {
  private static final Gson GSON = new GsonBuilder()
      .registerTypeAdapter(Json.class, (JsonSerializer<Json>) (json, type, context) -> json.fields)
      .create();

  private final JsonObject fields;

  private Json(JsonObject fields) {
    this.fields = fields;
  }

  public static Json parse(String text) {
    return wrap(JsonParser.parseString(text));
  }

  /** Takes names and values in turn, and leaves out those whose value is null. */
  public static Json of(Object... namesAndValues) {
    var fields = new JsonObject();
    for (int index = 0; index < namesAndValues.length; index += 2) {
      Object value = namesAndValues[index + 1];
      if (value != null) {
        fields.add((String) namesAndValues[index], GSON.toJsonTree(value));
      }
    }
    return new Json(fields);
  }

  private static Json wrap(JsonElement element) {
    return new Json(element instanceof JsonObject object ? object : new JsonObject());
  }

  public boolean has(String name) {
    return fields.has(name) && !fields.get(name).isJsonNull();
  }

  /** For what a model wrote, which may have any shape. */
  public boolean isText(String name) {
    return fields.get(name) instanceof JsonPrimitive value && value.isString();
  }

  public String text(String name) {
    return text(name, "");
  }

  public String text(String name, String otherwise) {
    return has(name) ? fields.get(name).getAsString() : otherwise;
  }

  public long integer(String name) {
    return has(name) ? fields.get(name).getAsLong() : 0;
  }

  public double number(String name) {
    return has(name) ? fields.get(name).getAsDouble() : 0;
  }

  public boolean flag(String name) {
    return has(name) && fields.get(name).getAsBoolean();
  }

  public Json object(String name) {
    return wrap(fields.get(name));
  }

  public List<Json> objects(String name) {
    return list(name, Json::wrap);
  }

  public List<String> texts(String name) {
    return list(name, JsonElement::getAsString);
  }

  private <T> List<T> list(String name, Function<JsonElement, T> read) {
    return has(name) ? fields.getAsJsonArray(name).asList().stream().map(read).toList() : List.of();
  }

  /** One line. */
  @Override
  public String toString() {
    return fields.toString();
  }
}
