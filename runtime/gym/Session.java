package holdfast;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the runners for JUnit 4 and 5 share. The arguments are a file of requests, a file for events, the seconds
 * for which a test may run, and a folder of changed classes, which is first on the class path.
 * A request is a line CLASS, CLASS#METHOD, or -CLASS#METHOD for a test to leave out.
 * An event is a line of fields between tabs:
 *   class NAME | start ID | end ID MILLISECONDS DECLARING_CLASS SYMPTOM POINTS | done
 * A class that fails outside its tests ends the id "NAME#".
 */
abstract class Session {
    private final Set<String> requests = new LinkedHashSet<>();
    private PrintStream events;
    private volatile long last = System.nanoTime();
    private String current = "";

    abstract void run(Class<?> type);

    static String outermost(String id) {
        return id.split("[#$]")[0];
    }

    boolean wants(String id) {
        return outermost(id).equals(current) && (requests.contains(id) || requests.contains(current)) && !requests.contains("-" + id);
    }

    private void say(String... fields) {
        events.println(String.join("\t", fields));
        last = System.nanoTime();
    }

    void start(String id) {
        Trace.take();
        say("start", id);
    }

    void end(String id, String symptom) {
        say("end", id, Long.toString((System.nanoTime() - last) / 1000000), declaring(id), symptom, Trace.take());
    }

    void spoil(Throwable thrown) {
        end(current + "#", symptomOf(thrown));
    }

    private static String declaring(String id) {
        String[] parts = id.split("#", -1);
        try {
            for (Class<?> type = Class.forName(parts[0]); type != null; type = type.getSuperclass())
                for (Method method : type.getDeclaredMethods()) if (method.getName().equals(parts[1])) return type.getName();
        } catch (ClassNotFoundException | LinkageError unknown) {
            // Its own class stands in.
        }
        return parts[0];
    }

    /** The class of each cause, and the first one's message. */
    static String symptomOf(Throwable thrown) {
        StringBuilder text = new StringBuilder();
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < 5; depth++, cause = cause.getCause())
            text.append(depth > 0 ? "<" : "").append(cause.getClass().getSimpleName());
        String whole = (text + ": " + (thrown == null ? "" : thrown.getMessage())).replaceAll("[^ -~]", " ");
        return whole.substring(0, Math.min(400, whole.length()));
    }

    /** Loads each class and deletes its file, so that a test that reads a class's bytes finds the clean project's. */
    private static void conceal(Path folder) throws IOException {
        Path[] files;
        try (Stream<Path> paths = Files.walk(folder)) {
            files = paths.filter(Files::isRegularFile).toArray(Path[]::new);
        }
        for (Path file : files) {
            String name = folder.relativize(file).toString().replaceAll("[.]class$", "").replace('/', '.');
            try {
                Class.forName(name, false, Session.class.getClassLoader());
            } catch (ClassNotFoundException | LinkageError unloadable) {
                // No test could load it either.
            }
        }
        for (Path file : files) Files.delete(file);
    }

    void serve(String[] args) throws IOException {
        conceal(Paths.get(args[3]));
        requests.addAll(Files.readAllLines(Paths.get(args[0])));
        events = new PrintStream(new FileOutputStream(args[1]), true, "UTF-8");
        PrintStream nowhere = new PrintStream(new OutputStream() {
            @Override public void write(int value) {}
        });
        System.setOut(nowhere);
        System.setErr(nowhere);
        long limit = Long.parseLong(args[2]) * 1000000000L;
        Thread watch = new Thread(() -> {
            while (System.nanoTime() - last < limit) java.util.concurrent.locks.LockSupport.parkNanos(100000000L);
            Runtime.getRuntime().halt(124);
        });
        watch.setDaemon(true);
        watch.start();
        Set<String> classes = new LinkedHashSet<>();
        for (String request : requests) if (!request.startsWith("-")) classes.add(outermost(request));
        for (String name : classes) {
            say("class", current = name);
            try {
                Class<?> type = Class.forName(name, false, Session.class.getClassLoader());
                if (!java.lang.reflect.Modifier.isAbstract(type.getModifiers())) run(type);
            } catch (ClassNotFoundException | RuntimeException | LinkageError thrown) {
                spoil(thrown);
            }
        }
        say("done");
        // A test may have left a thread behind.
        Runtime.getRuntime().halt(0);
    }
}
