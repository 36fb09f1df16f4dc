package holdfast;

/** Instrumented code reports its statements here. Each counts once for a test. */
public final class Trace {
    private static final int[] seenIn = new int[1 << 21];
    private static final StringBuilder order = new StringBuilder();
    private static int test = 1;

    private Trace() {}

    public static void hit(int point) {
        if (seenIn[point] != test) add(point);
    }

    private static synchronized void add(int point) {
        seenIn[point] = test;
        order.append(point).append(' ');
    }

    /** The points since the last call, in the order of first entry. */
    static synchronized String take() {
        String points = order.toString();
        order.setLength(0);
        test++;
        return points;
    }
}
