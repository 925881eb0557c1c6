import type { ReadingRules } from "./reading.js";

// Where servers and models depart from the protocol that they speak. A response does not say which server made it,
// so each entry applies to all of them, and must do no harm where its server is not the one that answered.

interface Variation {
  /** When this was last known to hold. */
  asOf: string;
  /** Who does it, and the report or recording that shows it, where there is one. */
  source: string;
}

interface Variations {
  /** More words for Chat's `finish_reason`. */
  finishReasons: (Variation & { endings: ReadingRules["endings"] })[];
  /** Fields of a choice that hold the model's own reason. It counts where it says that the response was cut off. */
  nativeReasons: (Variation & { field: string; cutOff: string[] })[];
  /** Fields of a Chat message that its server refuses in a request. */
  outputOnlyFields: (Variation & { field: string })[];
  /** For each type of `reasoning_details` that is streamed in pieces, the field to join. */
  reasoningPieces: (Variation & { type: string; field: string })[];
  /** Tools that the provider runs itself, but reports as a Responses `custom_tool_call`. */
  hostedCalls: (Variation & { callId: RegExp; names: string[] })[];
  /** Models that refuse a forced choice of tool, though their API has one. */
  unforcedModels: (Variation & { model: RegExp })[];
  /** What models put around a tool's name. */
  nameAffixes: (Variation & { affix: RegExp })[];
  /**
   * How models write a call that their server then fails to parse. The first group is the name. Every repetition
   * is bounded or anchored, so that a search takes linear time. `inSentence`: it counts even in the midst of prose.
   */
  writtenCalls: (Variation & { form: RegExp; inSentence?: true })[];
}

const GAP = String.raw`\s{0,64}`;
const NAME = String.raw`([\w.:-]{1,160})`;
const quoted = (pattern: string): string => `["']${pattern}["']`;
const key = (names: string): string => `${quoted(`(?:${names})`)}${GAP}:${GAP}`;
const NAME_MEMBER = key("name|tool|tool_name|function|recipient_name") + quoted(NAME);
const ARGUMENTS_KEY = key("arguments|parameters|params|args|input|tool_input");
/** A tool's definition has `parameters` too. */
const NO_SCHEMA = String.raw`(?!${GAP}\{${GAP}(?:${key("type")}["']object|${key("properties")}))`;
/** After a call in Python comes another, or the end: a word shows that this is a sentence. */
const NO_PROSE = String.raw`(?![^]*[)}\]][.:]?\s{1,64}(?![\s,)}\]\x60]|[\w.]{1,160}\())`;
const CALL_TAG = String.raw`(?:<\|?(?:tool_?calls?|tool_use|function_?calls?|python_tag|tool_call_(?:begin|start))\|?>|\[TOOL_(?:CALLS|REQUEST)\]|<｜tool▁(?:sep|call▁begin)｜>)`;

export const VARIATIONS: Variations = {
  finishReasons: [
    {
      asOf: "2027-01-02",
      source: "Snowflake Cortex, in pydantic/pydantic-ai's test_snowflake recordings",
      endings: { "": "normal" },
    },
    { asOf: "2026-01-20", source: "ml-explore/mlx-lm#782", endings: { tool_call: "calls" } },
    {
      asOf: "2027-01-02",
      source: "Anthropic's stop reasons, which proxies pass on",
      endings: { tool_use: "calls", end_turn: "normal", stop_sequence: "finished", max_tokens: "cut-off" },
    },
    {
      asOf: "2027-01-02",
      source: "Together, Hugging Face TGI and Mistral",
      endings: { eos: "normal", eos_token: "normal", model_length: "cut-off" },
    },
  ],
  nativeReasons: [
    {
      asOf: "2027-01-02",
      source:
        "OpenRouter, which says `tool_calls` of a cut call, in 0xPlaygrounds/rig's truncation recordings",
      field: "native_finish_reason",
      cutOff: ["length", "max_output_tokens", "max_tokens", "MAX_TOKENS"],
    },
  ],
  outputOnlyFields: [
    {
      asOf: "2026-10-01",
      source: "Groq with gpt-oss, which answers 400, \"property 'channel' is unsupported\"",
      field: "channel",
    },
  ],
  reasoningPieces: [
    {
      asOf: "2026-07-07",
      source: "OpenRouter, in agno-agi/agno#8794",
      type: "reasoning.text",
      field: "text",
    },
    {
      asOf: "2027-01-02",
      source: "OpenRouter, in pydantic/pydantic-ai's test_openrouter recordings",
      type: "reasoning.summary",
      field: "summary",
    },
  ],
  hostedCalls: [
    {
      asOf: "2027-01-02",
      source: "xAI's `x_search`, in vercel/ai's xai-x-search-tool fixture",
      callId: /^xs_call/,
      names: [
        "x_search",
        "x_keyword_search",
        "x_semantic_search",
        "x_user_search",
        "x_thread_fetch",
        "view_x_video",
      ],
    },
  ],
  unforcedModels: [
    { asOf: "2027-01-02", source: "DeepSeek in thinking mode, which answers 400", model: /deepseek/i },
  ],
  nameAffixes: [
    {
      asOf: "2026-04-29",
      source: "The namespace in OpenAI's prompts, in mlc-ai/xgrammar#607",
      affix: /^(?:functions?|tools?)[.:/]/,
    },
    { asOf: "2027-01-02", source: "The namespace in Gemini's prompts", affix: /^default_api[.:]/ },
    { asOf: "2026-04-29", source: "gpt-oss's next token, in mlc-ai/xgrammar#607", affix: /<\|.*/s },
    {
      asOf: "2027-01-02",
      source: "Kimi's call number, in pydantic/pydantic-ai's test_bedrock recordings",
      affix: /:\d{1,6}$/,
    },
  ],
  writtenCalls: [
    {
      asOf: "2027-01-02",
      source: `JSON, as Llama writes it`,
      form: new RegExp(`${NAME_MEMBER}${GAP},${GAP}${ARGUMENTS_KEY}${NO_SCHEMA}`, "g"),
    },
    {
      asOf: "2027-01-02",
      source: `JSON with the arguments first, as Hermes writes it`,
      form: new RegExp(
        String.raw`\{${GAP}${ARGUMENTS_KEY}${NO_SCHEMA}\{[^]{0,2000}?\}${GAP},${GAP}${NAME_MEMBER}${GAP}\}`,
        "g",
      ),
    },
    {
      asOf: "2027-01-02",
      source: `The tags of Hermes, Qwen, GLM, Mistral, Llama, Gemma, Kimi and DeepSeek`,
      form: new RegExp(
        String.raw`${CALL_TAG}[\s[{]{0,64}(?:${key("name")}["']|<(?:tool_)?name>|call:)?${NAME}(?=["'<[({\n]| {1,8}[({]|$)`,
        "gi",
      ),
      inSentence: true,
    },
    {
      asOf: "2027-01-02",
      source: `The XML of Qwen Coder, Llama and MiniMax`,
      form: new RegExp(`<(?:function=|[^\\s<>]{0,16}invoke name=)"?${NAME}"?[>{]`, "g"),
      inSentence: true,
    },
    {
      asOf: "2026-04-29",
      source: "gpt-oss's recipient, in mlc-ai/xgrammar#607",
      form: new RegExp(String.raw`to=functions\.${NAME}`, "g"),
      inSentence: true,
    },
    {
      asOf: "2027-01-02",
      source: `A whole answer in Python, as Llama and Gemma write it`,
      form: new RegExp(
        String.raw`^(?:\x60{3}tool_(?:code|call)${GAP})?\[?(?:print\()?${NAME}(?:\((?=${GAP}(?:\)|\{|\w{1,64} ?=))| ?\{(?=${GAP}["}]))${NO_PROSE}[^]*[)}\]](?:${GAP}\x60{3})?$`,
        "g",
      ),
    },
    {
      asOf: "2027-01-02",
      source: "The prompt of LangChain's structured chat agent",
      form: new RegExp(`${key("action")}${quoted(NAME)}${GAP},${GAP}${key("action_input")}`, "g"),
    },
    {
      asOf: "2027-01-02",
      source: "The prompt of LangChain's ReAct agent",
      form: new RegExp(`^Action: ?${NAME}${GAP}^Action Input:`, "gm"),
    },
  ],
};
