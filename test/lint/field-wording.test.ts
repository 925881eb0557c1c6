import { describe, expect, test } from "vitest";
import { codesOf, lintExample, lintList } from "./support.js";

// Each line is `name | schema | description`. A line that starts with `-` must not be reported.
const CASES = {
  "enum-in-prose": `
    - town | string | Where to go, in the format 'Town, Region' or 'Town, Country'.
    - day | string | Written as 'dd/mm/yyyy'. It must be after 01/02/2027.
    - labels | string | They can either be old or fresh labels.
    speed | string | Must be standard, express or overnight.
    priority | string | How soon staff should act (low, normal, urgent).
    priority | string | Low, normal or urgent.
    priority | string | How soon staff should act, low, normal or urgent.
    destination | string | Either original_method or store_credit.
    status | string | Only orders in this state. Allowed values: unpaid, paid, shipped.
    status | string | The state, which is always open, pending or closed.
    sort | string | asc/desc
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
    - level | string | What to show (errors/warnings).
    - parent | string | Must be the id of a \`project\` or \`task\`.
    - template | string | The 'Id' or 'Alias' value of the template.
    - host_ip | string | Must be valid IPv4 or IPv6.
    - kind | string | Type of resource (e.g., pods, deployments, services)
    - carrier | string | The carrier, such as DHL or UPS.
    - carrier | string | DHL, UPS, FedEx, etc.
    - query | string | Words to find in the title, body or comments.
    - ref | string | Git reference (branch, tag, or commit SHA).
    - owner | string | Repository owner (username or organization)
    - owner | string | Required for 'add' and 'reply' methods.
    - city | string | City or town.
    - action | string | One small step, i.e. 'Open the first search result' or 'Scroll to the page footer'.
    - name | string | Must be one of country, state or town. Be specific, for example "Köln Altstadt".
    - summary | string | What happened and what has been tried.
    - value | string | If the field is a checkbox, the value should be 'true' or 'false'.
    - icon | string | An [emoji](https://example.com/reference/emoji).
    cabin | string | The class of travel. We sell economy, business and first.
    meal | string | Options are: vegan, halal, kosher, standard
    visibility | string | Who can see it: private (only you), team, or public (anyone).
    severity | string | P1, P2, P3 or P4, with P1 the most serious.
    room_type | string | single/double/suite
    colour | string | Available in red, green and blue.
    payment_method | string | The customer can pay by card, invoice or paypal.
    status | string | New status; valid statuses are todo, doing and done.
    level | string | Only the words debug, info, warn and error are understood.
    unit | string | Celsius or Fahrenheit.
    resolution | string | Outcome of the claim — approved, denied or withdrawn — as the handler decided.
    role | string | The role to give. Admin, editor and viewer are recognised.
    direction | string | 'in' = received, 'out' = sent
    format | string | Export as csv, xlsx or pdf.
    department | string | Which team gets it (billing, tech, sales).
    category | string | Must be exactly one of the following: hardware; software; network.
    shift | string | Any of morning, afternoon, night.
    - path | string | Path to the file or directory.
    - target | string | Branch, tag or commit to compare with.
    - source | string | URL, file path or base64 data.
    - symbol | string | Stock ticker (AAPL, MSFT, GOOG)
    - language | string | Language code (en, fr, de, ...)
    - language | string | Search language ('en', 'de') or a full locale.
    - color | string | Color name or hex code.
    - sort | string | Field name to sort by, ascending or descending.
    - type | string | MIME type of the image or document.
    - size | string | Size in pixels or percent.
    - timezone | string | IANA timezone, 'UTC' or 'Europe/London' for instance.
    - service | string | Name of the service, container or pod.
    - package | string | Package name, with or without version.
    - format | string | Date format, e.g. YYYY-MM-DD or DD/MM/YYYY.
    - mode | string | File mode (read, write and execute bits) in octal.
    - category | string | Category name or slug.
    - image | string | Docker image to pull, build or run.
    - title | string | Must be short and descriptive.
    - label | string | Must be unique and lowercase.
    - branch | string | Can be local or remote.
    - folder | string | Should be absolute or relative to the root.
    - period | string | Start and end of the period.
    - location | string | City, state or country.
    - place | string | Where to look: city, region or landmark.
    - topic | string | What to write about: a person, place or thing.
    - freshness | string | Supported values: pd, pw, pm, or a date range like 2020-01-01to2020-02-01.
    - limit | integer | Number of results (default 10, max 100).
    - version | string | Version to install, or 'latest'.
    - level | string | Log level, with or without colours.
    plan | string | The plan to move to, which is basic, plus or premium.
    tone | string | Tone of the reply (formal/friendly/neutral).
    channel | string | How to reach them. Expected values: "sms", "email".
    reason | string | The reason needs to be damaged, late, wrong_item or changed_mind.
    destination | string | Send "store_credit" to keep the money in the shop and "original_method" to pay it back.
    priority | string | Rate it as low, normal or urgent.
    status | string | Filter by status – unpaid, paid, shipped, delivered or cancelled.
    fuel | string | Fuel type (diesel, petrol or electric).
    visit | string | Kind of visit: checkup, follow_up or urgent.
    os | string | Operating system, either linux or windows.
    cargo | string | What is carried. Accepts dry, chilled or frozen.
    cargo | string | Accepted: dry, chilled, frozen.
    lang | string | Language of the letter: en, fr or de.
    status | string | Should be 'queued', 'running' or 'done'.
    tags | array, items: {type: string} | Any of fragile, chilled, bulky.
    sex | string | M, F or X.
    log | string | Verbosity of the log: quiet / normal / debug.
    specialty | string | We only have cardiology, dermatology and pediatrics.
    - username | string | Allows letters, numbers and periods.
    - slug | string | Must be lowercase, a-z, 0-9.
    - image | string | Supports png, jpg and webp.
    - fields | string | Options: id, title, status.
    - include | string | Comma list; one of labels, notes, owners.
    - size | string | Must be 'WxH' or 'auto'. You can also pass a custom size.
    - language | string | Language (en, fr, de).
    - ref | string | The ref (branch or tag) to read.
    - period | string | Either 'YYYY-MM' or 'YYYY'.`,
  "enum-disagrees": `
    pace | string, enum: [slow, fast, idle] | How the belt runs: 'slow'; 'fast'.
    - step | string, enum: [check, finish] | \`check\` makes a draft that can be kept or dropped; \`finish\` sends it.
    - wait | string, enum: [1 day, 2 days] | In one of the following formats: 'N days' or 'N weeks'.
    priority | string, enum: [low, normal] | Can be low, normal or high.
    priority | string, enum: [low, normal, urgent] | Either low or normal.
    priority | string, enum: [low, normal, urgent] | How soon to act; choose "high" when the customer is upset.
    status | string, enum: [paid, shipped] | Only orders in this state, for example 'refunded'.
    status | string, enum: [paid, shipped] | Whether the order is paid, shipped or returned.
    - level | string, enum: [errors, all] | What to show (errors/warnings).
    - order | string, enum: [asc, desc] | Ascending or descending.
    - priority | string, enum: [low, normal, urgent] | Use urgent for outages.
    - type | string, enum: [MAINTENANCE, DISRUPTION, OTHER] | Type to return (e.g., MAINTENANCE, DISRUPTION)
    cabin | string, enum: [economy, business] | Economy, business or first.
    status | string, enum: [open, closed, pending] | Only open and closed are accepted.
    - sort | string, enum: [relevance, date] | Sort by relevance or by publication date.
    - mode | string, enum: [fast, deep] | Search mode (speed, quality).
    - format | string, enum: [md, html, txt] | Output format: Markdown, HTML or plain text.
    - range | string, enum: [d, w, m] | Time range (day, week, month).
    - safe | string, enum: ["0", "1", "2"] | Safe search level (0: None, 1: Moderate, 2: Strict)
    - region | string, enum: [us, eu] | Either United States or Europe.
    - type | string, enum: [top, new, ask, show] | Type of stories to fetch (top, new, ask, show)
    - theme | string, enum: [default, dark] | Theme of the chart, optional, default is 'default'.
    - unit | string, enum: [c, f] | Must be Celsius or Fahrenheit.
    machine | string, enum: [small, large] | Class of machine. Use \`xlarge\` for heavy builds.
    machine | string, enum: [small, large] | Small, medium or large.
    channel | string, enum: [sms, email] | Send by sms, email or post.
    state | string, enum: [idle, on_trip, broken] | One of idle, on_trip or repair.
    - mode | string, enum: [fast, deep] | Pick one. Accepts: fast, deep.
    - format | string, enum: [md, html] | Output (markdown or html).
    - kind | string, enum: [Internship at home, Education abroad] | Such as an internship, job, or education.`,
  "missing-unit": `
    - max_age | integer | The age (in revisions) before a copy is dropped.
    - priority | integer | The priority of MX records.
    density | number | Density of the load.
    - energy | number | Energy in joules.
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
    spam_threshold | integer | Above this a message is blocked.
    - rating | integer | From 1 to 5.
    - timeout_ms | integer | How long to wait.
    - delay | integer | Wait this many seconds.
    - amount | integer | Amount in euro cents.
    - temperature | number | Sampling temperature.
    - weight | number | Relative weight of the node.
    - quantity | integer | Number of pieces.
    - max_periods | integer | Most to return.
    retry_after | integer | Pause between attempts.
    nap | integer | Length of the break.
    meeting_length | integer | Length of the meeting.
    limit | number | Spending limit of the card.
    height | number | Height of the patient.
    temperature | number | Temperature to set.
    max_size | integer | Largest attachment to accept.
    notice | integer | Notice period before cancellation.
    bid | number | What the customer offers to pay.
    offset | integer | Time from the start of the recording.
    range | number | Maximum distance from the store.
    dose | number | Dose to give.
    volume | number | Volume of the container.
    valid | integer | Validity of the voucher.
    refund | integer | The sum to give back.
    speed_limit | integer | Top speed allowed.
    older_than | integer | Only tickets idle for longer than this.
    - limit | integer | Maximum number of results.
    - total | integer | Total results so far.
    - window | integer | Window to focus.
    - frequency | number | Frequency penalty.
    - time | integer | Unix time.
    - depth | integer | Crawl depth of the product pages.
    - amount | number | Scroll amount in pixels.
    - amount | integer | Amount of results to return.
    - radius | number | Corner radius of the box.
    - max_length | integer | Maximum length of the product text.
    - budget | integer | Token budget.
    - period | integer | RSI period.
    - lead | integer | Lead to update.
    - weight | number | Weight of the edge.
    - size | integer | Page size for the file list.
    - memory | integer | Memory to fetch.
    payload | number | Weight of the load.
    odometer | integer | Odometer reading.
    fuel | number | Amount of fuel bought.
    slot_length | integer | Length of the slot.
    keep_for | integer | How long to keep the artifact.
    memory | integer | Memory limit of the runner.
    disk | integer | Disk space to reserve.
    copay | number | Copay that the patient owes.
    buffer | integer | Gap to leave between appointments.
    max_speed | integer | Highest speed allowed.
    remind_before | integer | How early to send the reminder.`,
  "missing-date-format": `
    newest | number | End of the time range to read.
    - encrypted_birth_date | string | As the form sealed it.
    delivery_date | string | When the parcel should arrive.
    placed_after | string | Only orders newer than this.
    due | string | The day by which it must be done.
    starts_at | string | Start of the meeting.
    callback | string | When the customer wants to be called.
    valid_until | string | Last day on which the voucher can be used.
    born | string | The customer's date of birth.
    created | integer | Timestamp of the order.
    - created | integer | Unix timestamp of the order.
    - checkin | string | Check-in date (YYYY-MM-DD)
    - since | string | Relative time, such as 5m.
    - date_format | string | How to print dates.
    - after | string | Cursor of the previous page.
    - start_date | string | An ISO 8601 date.
    departure | string | Day of departure.
    arrival | string | When the guest arrives.
    expires | string | The card's expiry.
    from | string | Start of the period to report on.
    cutoff | string | Ignore anything created earlier than this moment.
    appointment | string | Date and time of the visit.
    due_by | string | Latest acceptable completion.
    check_in | string | The first night of the stay.
    scheduled_for | string | When to send it.
    month | string | The month to report on.
    deliver_on | string | Preferred delivery.
    - time | string | Time filter.
    - day | string | Day of the week.
    - update_time | string, format: date-time | When.
    - message | string | The message of the day.
    - timeframe | string | Period.
    - end | string | End of the text to replace.
    - trigger | string | When to run the hook.
    - condition | string | When the rule applies.
    - created_by | string | Who made it.
    since | string | Only builds from this point on.
    pickup | string | Pickup time.
    last_service | string | When the truck was last serviced.
    born_on | string | Birth of the patient.
    slot | string | The day and hour of the visit.`,
  "bound-in-prose": `
    limit | integer | Between 1 and 50.
    limit | integer | You can ask for 50 at most.
    limit | integer | Cannot exceed 50.
    limit | integer | Capped at 50.
    limit | integer | The server never returns more than 50.
    rating | integer | On a scale of 1 to 5.
    quantity | integer | Number of pieces, 1 or more.
    tags | array, items: { type: string } | No more than 5 tags.
    - limit | integer, minimum: 1, maximum: 50 | Between 1 and 50.
    - limit | integer, maximum: 49 | Must be below 50.
    - timeout_seconds | integer, maximum: 300 | At most 5 minutes.
    - amount_cents | integer, maximum: 2000 | Up to 20 euros.
    - limit | integer | Maximum number of results, e.g. 10-20.
    - period | string | A range such as 2020-2024.
    guests | integer | A table seats 8 people at most.
    title | string | Limited to 80 characters.
    ids | array, items: {type: string} | Send between 1 and 20 ids.
    score | number | Range: 0.0–1.0
    limit | integer | Maximum of 100 per page.
    limit | integer | Don't go over 25.
    - offset | integer | Offset, 0 to start from the top.
    - count | integer, minimum: 1, maximum: 20 | Number of results (1-20, default 10)
    - quality | integer | Higher is better; above 90 gives large files.
    - zoom | integer | Zoom, where 1-5 is a country and 10-15 a city.
    - name | string | Pick 2-3 words.
    - year | integer | Data covers 1990-2020.
    - ids | array, items: {type: string} | Ids from the last 30 days at most.
    - port | integer | Port; the server tries up to 3 times.
    - limit | integer | Results. Each has up to 500 words.
    - page | integer | Page number; each page has at most 50 items.
    seats | integer | No fewer than 2.
    note | string | 140 characters max.
    - rating | number, default: 0, maximum: 5 | From 1 to 5, where 0 is any.
    - urls | array, items: {type: string} | Pages to read; returns up to 10 results.
    - tags | array, items: {type: string} | One or more tags.`,
  "bound-disagrees": `
    - label | string, maxLength: 500 | We recommend a maximum of 30 characters.
    limit | integer, maximum: 100 | Up to 50 orders.
    percent | integer, maximum: 50 | Discount in percent, not to exceed 20.
    note | string, maxLength: 500 | A note of 200 characters or fewer.
    ids | array, maxItems: 10, items: {type: string} | Send between 1 and 20 ids.
    - limit | integer | Up to 50 orders.
    - limit | integer, minimum: 1, maximum: 50 | Between 1 and 50.
    - share | number, exclusiveMinimum: 0, maximum: 1 | Between 0 and 1.
    - timeout_seconds | integer, maximum: 300 | At most 5 minutes.`,
  "default-in-prose": `
    state | string, enum: [open, shut], default: open | If omitted, tickets in all states are listed.
    - state | string, enum: [open, all], default: all | If omitted, tickets in all states are listed.
    - state | string, enum: [open, shut], default: open | If omitted, all open tickets are listed.
    limit | integer, default: 10 | Orders to list; 25 by default.
    limit | integer, default: 20 | Orders to list (default: 10).
    limit | integer, default: 10 | The default page size is 20.
    speed | string, enum: [slow, fast], default: fast | slow (default) or fast.
    speed | string, enum: [slow, fast] | Defaults to 'normal'.
    notify | boolean, default: false | Defaults to true.
    currency | string, default: USD | Currency code; EUR if not specified.
    day | string, default: "2023-01-01" | Defaults to the current date.
    - limit | integer | Orders to list (default: 10).
    - currency_id | string | UUID of the currency (default: EUR)
    - limit | integer, default: 10 | Defaults to 10.
    - limit | integer, default: -1 | Defaults to 100.
    - limit | integer, default: 10 | Defaults to 50 for admins.
    - lang | string, default: en | Defaults to English.
    - file | string, default: page.png | Defaults to 'page-{timestamp}.png'.
    - timeout_ms | integer, default: 30000 | Defaults to 30 seconds.
    - links | string, enum: [html, text] | Default is 'null', which uses the server's setting.`,
  "null-as-text": `
    - label | string, default: N/A | Printed on the slip.
    folder | string, default: None | If None, everywhere.
    folder | string, default: "null" | Where to look.
    - wrap | string, enum: [None, Paper], default: None | How to wrap it.
    - wrap | string, default: none | How to wrap it.`,
  "numeric-id": `
    postal_code | integer | Where the customer lives.
    upc | number | Of the product.
    - order_id | integer | Id of the order.
    - width | integer | In pixels.`,
  "missing-values": `
    sort_field | string | How to order the parcels.
    status | string | See [the guide](https://example.com/states).
    - kind | string | This is always parcel.
    - state | string | The state in which the depot lies.
    status | string | Only orders with this status.
    sort_by | string | Field to sort by (default: date).
    unit_from | string | Unit of the input value.
    status | integer | Status of the route.
    status | integer, enum: [0, 1] | Status of the route.
    - status | integer, enum: [0, 1] | 1 for enabled, 0 for disabled.
    - status | string | A status, such as paid.
    - status | string | A status from list_statuses.
    - content_type | string | Of the file.
    - mode | integer | The permission mode of the file.
    - order | string | Id of the order.`,
  "missing-format": `
    rule_filter_expression | string | Picks the parcels.
    - coordinates | array, items: { type: number } | The latitude and longitude of the depot.
    area | string | Bounding box to search in.
    location | string | Latitude and longitude of the site.
    items | string | The products and their quantities.
    recipients | string | Email addresses to notify.
    attendees | string | The people to invite.
    options | string | Key-value pairs for the job.
    tags | string | One or more tags.
    - tags | string | Tags, separated by commas.
    - notes | string | Notes for the driver.
    formula | string | The formula to plot.
    coordinates | array, items: { type: number } | Where the depot is.
    - coordinates | array, items: { type: number } | Latitude first.
    - bucket | string | The bucket that holds the JSON-encoded export.
    country | string | Where the parcel goes.
    language | string | Language of the letter.
    duration | string | How long to keep it.
    price_range | string | The prices to look for.
    pattern | string | The pattern to search for.
    fields | string | Comma-separated fields to return.
    filter | string | The filter to apply.
    options | string | A JSON object with the options.
    - country | string | An ISO 3166-1 alpha-2 code.
    - country | string, maxLength: 2 | Where the parcel goes.
    - language | string | The programming language.
    - color | string | A hex colour.
    - pattern | string | A regular expression.
    - options | string | A JSON object, as in {"wrap": true}.
    - location | string | Where the JSON is stored.`,
  "type-disagrees": `
    extras | string | Key-value object of extras.
    sort | string, enum: [asc, desc] | The column to sort by.
    - sort | string, enum: [asc, desc] | Direction of the column to sort by.
    parts | string, pattern: '^[a-z]+$' | Comma-separated parts to show.
    - parts | string, pattern: '^[a-z,]+$' | Comma-separated parts to show.
    pickup | string | The pickup time, as DD/MM/YYYY.
    - pickup | string | The pickup time, as DD/MM/YYYY HH:MM.
    sent | string, format: date-time | The time of sending. Write it as YYYY-MM-DD.
    - rule | string | A boolean formula over labels.
    - modes | string | A list of modes. For now only \`road\` is offered.
    tags | array, items: { type: string } | A JSON-serialized list of tags.
    day | string, default: 01/02/2027 | As YYYY-MM-DD.
    - day | string, default: "2027-02-01" | As YYYY-MM-DD.
    - cents | integer | An integer, not a float.
    tags | string | A list of tags.
    args | integer | JSON map of build arguments.
    gift | string | Whether to wrap it.
    day | integer | The day, as YYYY-MM-DD.
    rating | integer | A rating, e.g. 4.5
    kinds | array, items: {type: string} | A comma-separated list of kinds.
    kinds | string, enum: [box, tube] | Comma-separated kinds.
    due_at | string, format: date | The date and time at which it is due.
    due_on | string, format: date-time | The day, as YYYY-MM-DD.
    due_on | string, examples: ["2027-01-01T10:00:00Z"] | The day, as YYYY-MM-DD.
    - tags | string | A list of tags, separated by commas.
    - gift | string | Whether to wrap it: "yes" or "no".
    - gift | integer | Whether to wrap it (1) or not (0).
    - route | string | Whether it goes by road or rail.
    - limit | integer | Added in version 1.25 of the API.
    - due_at | string, format: date-time | As YYYY-MM-DDThh:mm:ssZ.`,
  "name-disagrees": `
    is_export_blocked | boolean | Whether the clerk is allowed to download reports.
    - is_export_blocked | boolean | Whether downloads must be blocked.
    - hidden | boolean | Whether the parcel may not be seen.
    city | string | A postcode such as SW1A 1AA.
    city | string | The postal code of the city.
    city | string | Must be a postal code (e.g. 10115).
    city | string | IATA airport code, e.g. LHR.
    age | integer | Year of birth.
    month | integer | Number of months to look ahead.
    - months | integer | Number of months to look ahead.
    - end_date | string | Must be after start_date.
    city | string | The postal code to look in.
    project_id | string | Name of the project.
    username | string | Email address of the customer.
    min_weight | number | The maximum weight.
    end_date | string | The start date of the stay.
    timeout_ms | integer | How long to wait, in seconds.
    - city | string | Name of the town.
    - city | string | Postal code or name of the city.
    - project_id | string | Name or id of the project.
    - name | string | Unique identifier of the depot.
    - max_weight | number | The maximum weight.
    - timeout_ms | integer | In milliseconds; 30 seconds is usual.`,
  "json-in-string": `
    labels | string | Serialized JSON with the labels.
    labels | string | The labels, JSON-encoded.
    labels | string | For example {"carrier": "post"}.
    address | string | An object turned into a string with JSON.stringify.
    items | string | The list of items written as JSON text.
    - path | string | Path to a JSON file.
    - target | string | The folder where the JSON is stored.
    - target | string | Bucket in which reports are stored in JSON.
    - format | string | Whether to answer in JSON.
    - note | string | Plain text, not JSON.
    filters | string | Key-value pairs in JSON.
    payload | string | The request body, as a JSON-formatted string.
    rows | string | A list of rows, e.g. [{"a": 1}]
    meta | string | Pass JSON here.
    - content | string | File content, which may be JSON.
    - text | string | Text to insert. Do not wrap in JSON.
    - query | string | A jq filter to run on the JSON document.
    - expression | string | JSONPath into the JSON object.
    - schema_name | string | Name of the JSON array to read.
    env | string | Variables as a JSON map.
    stops | string | The stops, in JSON.
    stops | string | Stringified array of stops.
    matrix | string | Settings (JSON).`,
  "unmarked-sensitive": `
    api_key | string | For the carrier.
    date_of_birth | string, format: date | As on the passport.
    street | string | Street and house number.
    - page_token | string | From the previous page.
    - max_tokens | integer | Most to produce.
    - send_email | boolean | Whether to email a receipt.
    - ip_address | string | Of the server.
    national_id | string | Government id.
    contact_email | string | Where to write.
    webhook_secret | string | For signing.
    driver_phone | string | Where to call.
    fuel_card_pin | string | Four digits.
    - next_token | string | Lets you get the next page.
    - sort_key | string | Allows sorting by a column.`,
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

test("a range in a list of examples is no bound, and a list that may be joined is no enum", async () => {
  const size = { type: "number", description: "Height in metres.\nExamples:\n- Door: 2\n- Mug: 0.1 to 0.2" };
  const check = { type: "string", description: "Valid values are: disk, memory, network." };
  const description = "Runs a check on a host, or a comma-separated list of checks.";
  const inputSchema = { type: "object", properties: { height_metres: size, check_type: check } };
  const codes = codesOf(await lintList([{ name: "check_host", description, inputSchema }]));
  expect(codes.filter((code) => code.endsWith("-in-prose"))).toEqual([]);
});
