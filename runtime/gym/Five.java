package holdfast;

import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs tests on the JUnit Platform. The cases of a parameterised test, or of a factory, are one test. */
public final class Five extends Session implements TestExecutionListener {
    private final Launcher launcher = LauncherFactory.create();
    private TestIdentifier open;
    private String symptom;

    public static void main(String[] args) throws Exception {
        new Five().serve(args);
    }

    private static String idOf(TestSource source) {
        if (!(source instanceof MethodSource)) return null;
        return ((MethodSource) source).getClassName() + "#" + ((MethodSource) source).getMethodName();
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        String id = idOf(test.getSource().orElse(null));
        if (open != null || id == null) return;
        open = test;
        symptom = "";
        start(id);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            if (open == null) spoil(result.getThrowable().orElse(null));
            else if (symptom.isEmpty()) symptom = symptomOf(result.getThrowable().orElse(null));
        }
        if (!test.equals(open)) return;
        open = null;
        end(idOf(test.getSource().get()), symptom);
    }

    @Override
    void run(Class<?> type) {
        PostDiscoveryFilter filter = test -> {
            String id = idOf(test.getSource().orElse(null));
            return FilterResult.includedIf(id == null || wants(id));
        };
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(type))
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
        launcher.execute(request.filters(filter).build(), this);
    }
}
