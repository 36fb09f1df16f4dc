package hamper;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ItemTest {
    @Test
    public void countsWithinBounds() {
        assertEquals(2, Item.countBetween(new int[] {1, 5, 9, 4}, 4, 4, 5));
    }

    @Test
    public void countsNothingOfNothing() {
        assertEquals(0, Item.countBetween(new int[0], 0, 4, 5));
    }

    @Test
    public void needsAFileThatIsGone() throws Exception {
        new java.io.FileReader("gone.txt").close();
    }
}
