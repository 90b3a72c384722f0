import { render } from "preact";
import { App } from "./app";

const root = document.body.appendChild(document.createElement("div"));
render(<App title={document.body.dataset.title ?? ""} />, root);
