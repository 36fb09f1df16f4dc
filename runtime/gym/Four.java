package holdfast;

import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs tests of JUnit 4, and with it those of JUnit 3. */
public final class Four extends Session {
    private String symptom;

    public static void main(String[] args) throws Exception {
        new Four().serve(args);
    }

    private static String idOf(Description test) {
        return test.getClassName() + "#" + String.valueOf(test.getMethodName()).replaceAll("(?s)[^\\w$].*", "");
    }

    private boolean isReal(Description test) {
        return wants(idOf(test)) && !"initializationError".equals(test.getMethodName());
    }

    @Override
    void run(Class<?> type) {
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            @Override public void testStarted(Description test) {
                symptom = "";
                if (isReal(test)) start(idOf(test));
            }

            @Override public void testFailure(Failure failure) {
                if (failure.getDescription().isTest()) symptom = symptomOf(failure.getException());
                else spoil(failure.getException());
            }

            @Override public void testFinished(Description test) {
                if (isReal(test)) end(idOf(test), symptom);
            }
        });
        core.run(Request.aClass(type).filterWith(new Filter() {
            @Override public boolean shouldRun(Description test) {
                return test.isTest() ? wants(idOf(test)) : test.getChildren().stream().anyMatch(this::shouldRun);
            }

            @Override public String describe() {
                return "the requested tests";
            }
        }));
    }
}
