const AREAS = ["order", "invoice", "ticket", "shipment", "account", "coupon", "report", "device"];
const VERBS = ["get", "list", "create", "update", "cancel"];

export const largeName = (index) => {
  const family = Math.floor(index / VERBS.length);
  return `${VERBS[index % VERBS.length]}_${AREAS[family % AREAS.length]}_${family}`;
};

/** The files of `count` contracts in families of five. Most writes need the first tool, which makes it a hub. */
export function largeProject(count) {
  const contracts = Array.from({ length: count }, (_, index) => {
    const [name, place] = [largeName(index), index % VERBS.length];
    const first = index - place;
    const id = { type: "string", description: `Id of record ${first}.` };
    const input = place === 0 ? id : { ...id, "x-from": `${largeName(first)}.id` };
    return {
      name,
      version: 1,
      purpose: `Use this to ${name.replaceAll("_", " ")}.`,
      notFor: place > 2 ? [{ case: "A record that does not exist.", use: largeName(first + 2) }] : [],
      idempotency: ["read_only", "read_only", "non_idempotent_write"][place] ?? "idempotent_write",
      dependsOn: place === 2 && first % 100 !== 95 ? [{ tool: largeName(0), required: true }] : [],
      input: {
        type: "object",
        required: ["id"],
        properties: { id: input, [`note_${index}`]: { type: "string" } },
      },
      output: { type: "object", properties: { id } },
    };
  });
  return Object.fromEntries(contracts.map((contract) => [`contracts/${contract.name}.yaml`, contract]));
}
