import { score } from "./score.js";

score().then((z) => console.log(`z is ${z}`));
