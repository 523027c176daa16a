// Starts the viewer on a page of `dunlin serve`.
import { showFailure } from "../app/failure";
import { carriedAnswer } from "./served";
import { Session } from "./session";

carriedAnswer()
  .then((answer) => new Session(answer))
  .catch(showFailure);
