import { score } from "../../score.js";

export const runtime = "nodejs";
export const dynamic = "force-dynamic";
export const GET = async () => Response.json(await score());
