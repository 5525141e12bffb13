// Gathers the licences of the conda packages that own some files.
//
//   licences.mjs ENVIRONMENT FOLDER PATH...

import fs from 'node:fs';
import path from 'node:path';
import process from 'node:process';

const [environment, folder, ...paths] = process.argv.slice(2);
const metadata = path.join(environment, 'conda-meta');
const installed = fs
  .readdirSync(metadata)
  .filter((name) => name.endsWith('.json'))
  .map((name) => JSON.parse(fs.readFileSync(path.join(metadata, name), 'utf8')));

function ownerOf(file) {
  const owner = installed.find(({ files }) => files.some((own) => own === file || own.startsWith(`${file}/`)));
  if (!owner) throw new Error(`no package of ${environment} owns ${file}`);
  return owner;
}

// GCC's and FreeType's packages name the GPL without holding it, so its text comes from binutils.
const gpl = path.join(installed.find(({ name }) => name === 'binutils').extracted_package_dir, 'info/licenses/COPYING3');

function copyTexts(owner) {
  if (!fs.existsSync(owner.extracted_package_dir)) {
    throw new Error(`${owner.name}'s licence went with the package cache: remove .deps/ and build again`);
  }
  const destination = path.join(folder, owner.name);
  fs.mkdirSync(destination, { recursive: true });
  const texts = path.join(owner.extracted_package_dir, 'info/licenses');
  if (fs.existsSync(texts)) {
    fs.cpSync(texts, destination, { recursive: true, dereference: true });
  } else if (owner.license === 'blessing') {
    fs.writeFileSync(path.join(destination, 'NOTICE'), 'Its authors have placed it in the public domain.\n');
  } else if (!owner.license.includes('GPL')) {
    throw new Error(`${owner.name} has no text of its licence, ${owner.license}`);
  }
  if (/GPL-3|^GPL/.test(owner.license)) fs.copyFileSync(gpl, path.join(destination, 'GPL-3.0'));
  for (const file of owner.files.filter((own) => own.startsWith('share/licenses/'))) {
    fs.copyFileSync(path.join(environment, file), path.join(destination, path.basename(file)));
  }
}

const lines = ['package\tversion\tlicence\tproject'];
for (const owner of [...new Set(paths.map(ownerOf))].sort((a, b) => a.name.localeCompare(b.name))) {
  copyTexts(owner);
  const about = JSON.parse(fs.readFileSync(path.join(owner.extracted_package_dir, 'info/about.json'), 'utf8'));
  lines.push([owner.name, `${owner.version}-${owner.build}`, owner.license, about.home].join('\t'));
}
fs.writeFileSync(path.join(folder, 'index.tsv'), `${lines.join('\n')}\n`);
