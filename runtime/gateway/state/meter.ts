import { createNoopMeter, type Meter, type MeterProvider, metrics } from "@opentelemetry/api";

/** The instrumentation scope of spans and metrics. */
export const SCOPE = "toolc";

/** A broken provider or exporter must not change a call's outcome. */
export function unlessItThrows<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/**
 * Returns a function that gives the instruments of the meter provider registered now, or undefined without one.
 * The API binds a meter for good to the provider that it came from, so they are made again for each provider.
 */
export function instrumentsOf<T>(create: (meter: Meter) => T): () => T | undefined {
  let provider: MeterProvider | undefined;
  let instruments: T | undefined;
  const createIfMetered = (): T | undefined => {
    const meter = metrics.getMeter(SCOPE);
    return meter === createNoopMeter() ? undefined : create(meter);
  };
  return () => {
    const registered = metrics.getMeterProvider();
    if (registered !== provider) {
      provider = registered;
      instruments = unlessItThrows(createIfMetered);
    }
    return instruments;
  };
}
