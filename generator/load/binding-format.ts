import { type Binding, FIELD_PLACES, FIELD_STYLES, type FieldBinding } from "../../runtime/core/backend.js";
import { choice, either, flag, map, mapping, text } from "./shapes.js";

/** What `checkShape` leaves of a contract's `backend`. */
export interface WrittenBinding extends Omit<Binding, "fields"> {
  fields?: Record<string, FieldBinding | NonNullable<FieldBinding["in"]>>;
}

const PLACE = choice(
  "Where the field goes. Default: the path if it names the field, the query for GET, HEAD and DELETE, and otherwise the body.",
  FIELD_PLACES,
);

const FIELD = mapping("How the field travels, or where its value comes from.", [], {
  in: PLACE,
  name: text("What the backend calls the field."),
  style: choice("How a list or an object is written out, as in OpenAPI.", FIELD_STYLES),
  explode: flag("Whether each item or member stands alone, as in OpenAPI."),
  contentType: text("The media type of its part of a multipart body."),
  file: choice("Its text is the content of a file, as it is or in base64.", ["text", "base64"]),
  from: {
    description: "The gateway gives the value, and the model never sees the field.",
    type: "string",
    pattern: "^(idempotency(Key|Uuid)|context(\\.[^.]+)+)$",
    patternErrorMessage: "idempotencyKey, idempotencyUuid, or a path such as context.account_id",
  },
  value: { description: "The field always has this value, and the model never sees it." },
});

export const BINDING_FORMAT = mapping(
  "The backend that carries the tool out, in place of an executor.",
  ["name"],
  {
    name: text("A name under `backends` in toolc.yaml."),
    request: text(
      "For an HTTP backend: the method and the path, such as POST /payments/{payment_id}/refunds.",
    ),
    contentType: text("The media type of the request's body. Default: application/json."),
    accept: text("The request's Accept header."),
    tool: text("For an MCP server: its name for the tool. Default: the contract's name."),
    fields: map(
      "The fields that do not travel in the default way.",
      either("A place, or more.", PLACE, FIELD),
    ),
  },
);
