"use client";
import { useEffect, useState } from "react";
import { score } from "../../score.js";

export default function Page() {
  const [text, setText] = useState("");
  useEffect(() => {
    score().then(String, String).then(setText);
  }, []);
  return text && <output>{text}</output>;
}
