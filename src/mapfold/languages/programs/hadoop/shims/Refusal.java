package mapfold;

import java.io.IOException;

/** Something that a job asks for, and that would not run here exactly as on Hadoop. */
final class Refusal extends IOException {
  Refusal(String what) {
    super(what + " is not supported");
  }
}
