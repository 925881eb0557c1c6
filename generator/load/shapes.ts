import type { Shape } from "./check-shape.js";

// The parts from which the formats of contracts and of settings are built.

export function text(description: string): Shape {
  return { description, type: "string", pattern: "\\S", patternErrorMessage: "text that is not blank" };
}

export function mapping(description: string, required: string[], properties: Record<string, Shape>): Shape {
  return {
    description,
    type: "object",
    ...(required.length > 0 && { required }),
    properties,
    additionalProperties: false,
  };
}

/** A mapping whose keys are the user's. */
export const map = (description: string, values: Shape): Shape => ({
  description,
  type: "object",
  additionalProperties: values,
});
export const list = (description: string, items: Shape): Shape => ({ description, type: "array", items });
export const either = (description: string, ...anyOf: Shape[]): Shape => ({ description, anyOf });
export const flag = (description: string): Shape => ({ description, type: "boolean" });
export const choice = (description: string, members: readonly string[]): Shape => ({
  description,
  type: "string",
  enum: members,
});
