import { describe, expect, test } from "vitest";
import { codesOf, lintExample } from "./support.js";

// Each line is `name | schema | description`. A line that starts with `-` must not be reported.
const CASES = {
  "enum-in-prose": `
    speed | string | Must be standard, express or overnight.
    priority | string | How soon staff should act (low, normal, urgent).
    priority | string | Low, normal or urgent.
    priority | string | How soon staff should act, low, normal or urgent.
    destination | string | Either original_method or store_credit.
    destination | string | Where the money goes: back to the card ("original_method") or onto the account ("store_credit").
    status | string | Only orders in this state. Allowed values: unpaid, paid, shipped.
    status | string | The state, which is always open, pending or closed.
    sort | string | asc/desc
    wrap | string | Use 'paper' for gifts, 'box' for fragile goods and 'none' otherwise.
    reason | string | Pick from damaged, wrong item, late, changed mind.
    reason | string | Why the customer gets money back; we accept only damaged, wrong_item or late.
    reason | string | Takes the value damaged, late or lost.
    reason | string | The three choices are damaged, late and lost.
    carrier | string | DHL, UPS and FedEx are the only carriers supported.
    carrier | string | Who delivers - dhl, ups or fedex.
    handling | string | Set to fragile, chilled or normal.
    tier | string | bronze | silver | gold
    topic | string | Has to be one of billing, shipping, returns; anything else is rejected.
    channel | string | Contact the customer by email, phone or sms.
    size | string | Comes in small, medium, or large.
    dpi | integer | One of 72, 150 or 300.
    state | string | Whether the ticket is open or closed.
    - kind | string | Type of resource (e.g., pods, deployments, services)
    - carrier | string | The carrier, such as DHL or UPS.
    - carrier | string | DHL, UPS, FedEx, etc.
    - query | string | Words to find in the title, body or comments.
    - ref | string | Git reference (branch, tag, or commit SHA).
    - owner | string | Repository owner (username or organization)
    - owner | string | Required for 'add' and 'reply' methods.
    - city | string | City or town.
    - summary | string | What happened and what has been tried.
    - value | string | If the field is a checkbox, the value should be 'true' or 'false'.
    - icon | string | An [emoji](https://example.com/reference/emoji).`,
  "enum-disagrees": `
    priority | string, enum: [low, normal] | Can be low, normal or high.
    priority | string, enum: [low, normal, urgent] | How soon staff should act (low, medium, high).
    priority | string, enum: [low, normal, urgent] | Use critical for outages.
    priority | string, enum: [low, normal, urgent] | Either low or normal.
    priority | string, enum: [low, normal, urgent] | How soon to act; choose "high" when the customer is upset.
    status | string, enum: [paid, shipped] | Only orders in this state, for example 'refunded'.
    status | string, enum: [paid, shipped] | Whether the order is paid, shipped or returned.
    - order | string, enum: [asc, desc] | Ascending or descending.
    - priority | string, enum: [low, normal, urgent] | Use urgent for outages.
    - type | string, enum: [MAINTENANCE, DISRUPTION, OTHER] | Type to return (e.g., MAINTENANCE, DISRUPTION)`,
  "missing-unit": `
    timeout | integer | Give up after this long.
    valid_for | integer | How long the voucher stays valid.
    expires_in | integer | When the voucher runs out, counted from now.
    amount | integer | What to refund.
    value | integer | What the voucher is worth.
    total | number | The order's total.
    max_weight | number | Heaviest parcel to list.
    radius | number | Area to search around the address.
    hold | integer | Time to keep the reservation.
    parcel_length | number | Longest side.
    max_age | integer | Only tickets newer than this.
    reminder_lead | integer | How far ahead to remind the customer.
    quantity | number | How much flour to order.
    discount | number | Discount on the next order.
    - timeout_ms | integer | How long to wait.
    - delay | integer | Wait this many seconds.
    - amount | integer | Amount in euro cents.
    - temperature | number | Sampling temperature.
    - weight | number | Relative weight of the node.
    - quantity | integer | Number of pieces.
    - max_periods | integer | Most to return.`,
  "missing-date-format": `
    delivery_date | string | When the parcel should arrive.
    placed_after | string | Only orders newer than this.
    due | string | The day by which it must be done.
    starts_at | string | Start of the meeting.
    callback | string | When the customer wants to be called.
    valid_until | string | Last day on which the voucher can be used.
    born | string | The customer's date of birth.
    checkin | string | Check-in date (YYYY-MM-DD)
    - since | string | Relative time, such as 5m.
    - date_format | string | How to print dates.
    - after | string | Cursor of the previous page.
    - start_date | string | An ISO 8601 date.`,
  "bound-in-prose": `
    limit | integer | Between 1 and 50.
    limit | integer | Orders to list; no more than fifty.
    limit | integer | You can ask for 50 at most.
    limit | integer | Cannot exceed 50.
    limit | integer | Capped at 50.
    limit | integer | Anything above 50 is rejected.
    limit | integer | The server never returns more than 50.
    limit | integer | Orders to list, with a ceiling of 50.
    limit | integer, maximum: 100 | Up to 50 orders.
    rating | integer | On a scale of 1 to 5.
    quantity | integer | Must be positive.
    quantity | integer | Has to be greater than zero.
    quantity | integer | Number of pieces, 1 or more.
    valid_days | integer, maximum: 365 | Days until it expires, 90 at the longest.
    note | string | Keep it under 500 characters.
    note | string, maxLength: 500 | A note of 200 characters or fewer.
    note | string | Note for the finance team (280-character limit).
    code | string | Exactly 6 characters.
    tags | array, items: { type: string } | No more than 5 tags.
    - limit | integer, minimum: 1, maximum: 50 | Between 1 and 50.
    - limit | integer, maximum: 49 | Must be below 50.
    - timeout_seconds | integer, maximum: 300 | At most 5 minutes.
    - amount_cents | integer, maximum: 2000 | Up to 20 euros.
    - limit | integer | Maximum number of results, e.g. 10-20.
    - period | string | A range such as 2020-2024.`,
  "default-in-prose": `
    limit | integer | Orders to list (default: 10).
    limit | integer | If you leave this out, 10 are listed.
    limit | integer | Ten unless you say otherwise.
    limit | integer | Falls back to 20.
    limit | integer | When not given, we use 20.
    limit | integer | The default page size is 20.
    limit | integer, default: 10 | Orders to list; 25 by default.
    speed | string, enum: [slow, fast] | Treated as slow when omitted.
    speed | string, enum: [slow, fast], default: fast | slow (default) or fast.
    speed | string, enum: [slow, fast] | Without it, slow is used.
    notify | boolean | On by default.
    - limit | integer, default: 10 | Defaults to 10.
    - branch | string | Defaults to the current branch.
    - file | string | Defaults to 'page-{timestamp}.png'.
    - timeout_ms | integer, default: 30000 | Defaults to 30 seconds.
    - state | string, enum: [open, closed] | By default both open and closed issues are returned when not provided.`,
  "id-or-name": `
    customer | string | Who the refund is for.
    order | string | Which order to cancel.
    customer_id | string | The customer's id, or their name.
    assignee | string | Name or ID of the agent.
    product | string | The product's id; its name also works.
    project_id | string | Name of the project.
    - customer_id | string | The id, not the name.
    - container | string | Container ID or name.
    - order | string | Sort order.
    - customer | string | Email address of the customer.`,
  "numeric-id": `
    order_id | integer | Id of the order.
    ticket | integer | Identifier of the ticket.
    postal_code | integer | Where the customer lives.
    - chapter_id | integer, maximum: 114 | Which chapter.
    - width | integer | In pixels.`,
  "json-in-string": `
    labels | string | Serialized JSON with the labels.
    labels | string | The labels, JSON-encoded.
    labels | string | For example {"carrier": "post"}.
    address | string | An object turned into a string with JSON.stringify.
    items | string | The list of items written as JSON text.
    options_json | string | The options.
    - path | string | Path to a JSON file.
    - format | string | Whether to answer in JSON.
    - note | string | Plain text, not JSON.`,
  "unmarked-sensitive": `
    api_key | string | For the carrier.
    contact | string | The customer's phone number.
    card | string | Card number of the customer.
    token | string | Secret that authorises the call.
    date_of_birth | string, format: date | As on the passport.
    street | string | Street and house number.
    - page_token | string | From the previous page.
    - max_tokens | integer | Most to produce.
    - send_email | boolean | Whether to email a receipt.
    - ip_address | string | Of the server.`,
};

const rowsOf = (lines) =>
  lines
    .trim()
    .split(/\n\s*/)
    .map((line) => {
      const [, minus, name, schema, description] = /^(- )?(\w+) \| (.*?) \| (.*)$/.exec(line);
      return {
        line,
        found: !minus,
        field: `${name}: { type: ${schema}, description: ${JSON.stringify(description)} }`,
      };
    });

describe.each(Object.entries(CASES))("%s", (rule, lines) => {
  test.each(rowsOf(lines).map((row) => [row.line, row]))("%s", async (_, { field, found }) => {
    const example = `input:\n  properties:\n    ${field}`;
    expect(codesOf(await lintExample(example)).includes(rule)).toBe(found);
  });
});
