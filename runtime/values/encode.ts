import { getOwn, isObject, type Json, type JsonObject, jsonType, setOwn } from "../core/json.js";
import type { Codec, ObjectPlan, Plan } from "../core/plan.js";
import type { Validator } from "./validator.js";

/** The arguments that a model would send for an input. A part that does not fit its plan is left as it is. */
export function encode(codec: Codec | undefined, validator: Pick<Validator, "accepts">, input: Json): Json {
  const part = (plan: Plan | null | undefined, value: Json): Json => {
    switch (plan?.as) {
      case undefined:
        return value;
      case "json":
        return JSON.stringify(value);
      case "ref":
        return part(codec?.definitions?.[plan.name], value);
      case "wrapped":
        return { [plan.key]: part(plan.value, value) };
      case "pairs":
        return isObject(value) ? pairs(plan.values, Object.entries(value)) : value;
      case "object":
        return isObject(value) ? object(plan, value) : value;
      case "list": {
        const prefix = plan.prefix ?? [];
        if (!Array.isArray(value)) return value;
        return value.map((item, index) => part(index < prefix.length ? prefix[index] : plan.items, item));
      }
      case "tuple": {
        if (!Array.isArray(value)) return value;
        const fields = Object.fromEntries(
          plan.keys.slice(0, value.length).map((key, index) => [key, value[index]]),
        );
        if (plan.rest) fields[plan.rest] = value.slice(plan.keys.length);
        return part(plan.object, fields as JsonObject);
      }
      case "union": {
        const fits = ({ when }: { when: number | string }): boolean =>
          typeof when === "number" ? validator.accepts(value, when) : when === jsonType(value);
        return part(plan.cases.find(fits)?.plan, value);
      }
    }
  };

  const pairs = (plan: Plan | undefined, entries: [string, Json][]): Json =>
    entries.map(([key, value]) => ({ key, value: part(plan, value) }));

  const object = (plan: ObjectPlan, value: JsonObject): Json => {
    const fields = new Map(plan.fields.map((field) => [field.name, field]));
    const wire: JsonObject = {};
    const extra: [string, Json][] = [];
    for (const [key, child] of Object.entries(value)) {
      const field = fields.get(key);
      if (field) setOwn(wire, field.wire ?? key, part(field.plan, child));
      else if (plan.extra) extra.push([key, child]);
      else setOwn(wire, key, part(plan.others, child));
    }
    for (const field of plan.fields) {
      if (field.nullIsAbsent && getOwn(value, field.name) === undefined)
        wire[field.wire ?? field.name] = null;
    }
    if (plan.extra) wire[plan.extra.key] = pairs(plan.extra.values, extra);
    return wire;
  };

  return part(codec?.plan, input);
}
