// Scores subscribers for churn. A request's body is a JSON object, an array of them, or JSON Lines.
import { load } from "skewless/serve";
import spec from "./pipeline.json" with { type: "json" };

const MOST_BODY_BYTES = 128 << 10;

const pipeline = await load(spec);

// The runtime compiles each part of the module on first use. Using them at the start keeps that out of the first request.
pipeline.transform({ jsonl: '[{"plan": "pro", "months": 1, "support_calls": 0, "autopay": true}, {}]' }, { onInvalid: "skip" });

const refuse = (status, error, headers) => Response.json({ error }, { status, headers });

export default {
  async fetch(request) {
    if (request.method !== "POST") return refuse(405, "POST rows as JSON", { Allow: "POST" });
    // The runtime holds a body to its stated length, so this bounds the memory and the time of a request.
    const length = request.headers.get("Content-Length");
    if (length === null) return refuse(411, "the request must state its Content-Length");
    if (Number(length) > MOST_BODY_BYTES) return refuse(413, `the body may have at most ${MOST_BODY_BYTES} bytes`);
    try {
      // The core parses the body, so no digit of a long integer is lost. It validates as it transforms.
      const { probabilities } = pipeline.transform({ jsonl: await request.arrayBuffer() });
      // Each row has the chance of staying, and then that of leaving.
      return Response.json({ scores: Array.from(probabilities.data).filter((_, slot) => slot % 2 === 1) });
    } catch (error) {
      if (error.code === "invalid") return Response.json(error.report, { status: 422 });
      if (error.code === "data" || error.code === "limit") return refuse(400, error.message);
      throw error;
    }
  },
};
