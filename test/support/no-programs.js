// The unit tier runs no compiler and no sandbox. A test that starts any program belongs under test/e2e/.
import { ChildProcess } from 'node:child_process';

ChildProcess.prototype.spawn = ({ file }) => {
  throw new Error(`A unit test started ${file}. Move it to test/e2e/, or give it recorded data.`);
};
