package hamper;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ShopTest {
    @Test
    void jamsHashAlike() {
        assertEquals(Shop.jam().hashCode(), Shop.jam().hashCode());
    }
}
