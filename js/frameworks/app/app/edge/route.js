import { score } from "../../score.js";

export const runtime = "edge";
export const dynamic = "force-dynamic";
export const GET = async () => Response.json(await score());
