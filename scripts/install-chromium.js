// Installs Chromium if it is missing. Only Holdfast's own tests need it. --yes allows sudo without asking.
import { HoldfastError } from '../dist/system/errors.js';
import { installWithApt, offered, terminalInstaller } from '../dist/system/install.js';
import { findChromium } from './chromium.js';

const installer = terminalInstaller(process.argv.includes('--yes'));

try {
  if (!process.env.HOLDFAST_CHROMIUM && !findChromium()) {
    await installWithApt(installer, {
      wanted: 'Chromium, in which the tests open report.html',
      withoutSudo:
        'Run `node scripts/install-chromium.js --yes` to allow sudo, or name a browser in HOLDFAST_CHROMIUM.',
      // Debian's name, or else Ubuntu's.
      packages: async () => ((await offered('^chromium$')).includes('chromium') ? ['chromium'] : ['chromium-browser']),
    });
  }
} catch (error) {
  if (!(error instanceof HoldfastError)) throw error;
  installer.say(
    `${error.message}\n${error.next}\nUntil then the tests that need a browser fail. The others still run.`,
  );
}
