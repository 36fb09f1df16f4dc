import { expect, test } from 'vitest';
import { folderWith, written } from '../../support/projects.js';

test('no test uses a constructor that sets nothing, a class that is never defined costs only itself, and an interface may answer false', async () => {
  const { text, summary } = await written(
    folderWith({
      'holdfast.toml': '[functions]\nnever_pin = ["Point::Point()"]\n',
      'plane.hpp': `
#include <typeinfo>
struct Point {
    Point() {}
    Point(int across, int up) : x(across), y(up) {}
    int x, y;
};
struct Counter {
    Counter() : seen(0) {}
    int seen, step = 2;
};
struct Row { Row() {} int cells[2]; };
struct Pile { Pile() : size(0) {} int size, items[2]; };
class Pin { public: Point at; int moves() const { return moves_; } private: int moves_ = 0; };
inline bool is_blank(const Row &row) { return row.cells[0] == 5; }
struct Box { Point low, high; int layer; };
struct Walker {
    virtual ~Walker() {}
    virtual bool meet(int place) = 0;
    virtual void answers() {}
};
struct Unbuilt : Walker {
    Unbuilt() {}
    bool meet(int place) override;
};
inline const char *kind() { return typeid(Unbuilt).name(); }
inline bool is_flat(const Box &box) { return box.low.y == box.high.y; }
inline int next(const Counter &counter) { return counter.seen + counter.step; }
inline int walk(Walker &walker) {
    for (int place = 0; place < 3; place++)
        if (!walker.meet(place)) return 40;
    return 3;
}
`,
    }),
    ...['--runs', '1500'],
  );
  expect(text).not.toMatch(/(Point|Row) \w+;|Box \w+\{\};/);
  expect(text).toMatch(/Box \w+\{\w+, \w+\};/);
  for (const made of [/Counter \w+;/, /Pile \w+;/, /Pin \w+\{\};/]) expect(text).toMatch(made);
  expect(text).toMatch(/RecordingWalker \w+\(\d\);\s+CHECK_INT\(walk\(\w+\), 40\);/);
  expect(summary.coverage.branches.covered).toBe(summary.coverage.branches.total);
});
