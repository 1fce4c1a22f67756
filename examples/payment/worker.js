// Answers {"instances": [payment, …]} with each payment's chance of being fraud.
import { load } from "skewless/serve";
import spec from "./pipeline.json" with { type: "json" };

const MOST_BODY_BYTES = 128 << 10;
const pipeline = await load(spec);

export default {
  async fetch(request) {
    const length = request.headers.get("Content-Length");
    if (length === null || Number(length) > MOST_BODY_BYTES) {
      return Response.json({ error: `POST a body whose stated length is at most ${MOST_BODY_BYTES} bytes` }, { status: 413 });
    }
    try {
      const { probabilities } = pipeline.transform({ jsonl: await request.arrayBuffer() }, { envelope: "instances" });
      return Response.json({ fraud: Array.from(probabilities.data).filter((_, slot) => slot % 2 === 1) });
    } catch (error) {
      if (error.code === "invalid") return Response.json(error.report, { status: 422 });
      if (error.code === "data" || error.code === "limit") return Response.json({ error: error.message }, { status: 400 });
      throw error;
    }
  },
};
