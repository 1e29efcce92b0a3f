import { documents } from "./documents";
import { quietDrags } from "./quiet-drags";
import { stills } from "./stills";
import "../style/index.css";
import "../style/lab.css";

export default [quietDrags, documents, stills];
