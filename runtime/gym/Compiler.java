package holdfast;

import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import javax.tools.ToolProvider;

/** For each line of its input it runs javac on the file `arguments`, writes the file `errors`, and prints javac's status. */
public final class Compiler {
    private Compiler() {}

    public static void main(String[] args) throws IOException {
        PrintStream answers = System.out;
        System.setOut(System.err);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        while (requests.readLine() != null) {
            try (OutputStream errors = new FileOutputStream("errors")) {
                answers.println(ToolProvider.getSystemJavaCompiler().run(null, errors, errors, "@arguments"));
            }
        }
    }
}
