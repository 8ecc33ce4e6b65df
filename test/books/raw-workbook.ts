// Workbooks as other programs write them, which a library's writer would tidy up.
import { strToU8, zipSync } from 'fflate';

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATION = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/** The `s` of a cell. */
export const STYLE = { date: 1, chineseDate: 2, sixDigits: 3, yuan: 4 };

export const textCell = (address: string, text: string) =>
  `<c r="${address}" t="inlineStr"><is><t>${text}</t></is></c>`;

export const numberCell = (address: string, value: number | string, style = 0) =>
  `<c r="${address}" s="${style}"><v>${value}</v></c>`;

export const row = (number: number, ...cells: string[]) => `<row r="${number}">${cells.join('')}</row>`;

/** From column A on. */
export const textRow = (number: number, texts: string[], ...more: string[]) =>
  row(number, ...texts.map((text, place) => textCell(`${'ABCDEFGH'[place]}${number}`, text)), ...more);

export function rawWorkbook(
  rows: string[],
  { properties = '', dimension = 'A1', strings = [], hasChartSheet = false } = {},
) {
  const relations = {
    worksheet: 'worksheets/sheet1.xml',
    ...(hasChartSheet && { chartsheet: 'chartsheets/sheet1.xml' }),
    styles: 'styles.xml',
    sharedStrings: 'strings.xml',
  };
  const parts = {
    '[Content_Types].xml': '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
    '_rels/.rels': `<Relationships><Relationship Id="a" Type="${RELATION}/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
    ...(hasChartSheet && { 'xl/chartsheets/sheet1.xml': `<chartsheet ${MAIN}/>` }),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATION}"><workbookPr ${properties}/>
      <sheets>${hasChartSheet ? '<sheet name="图" sheetId="2" r:id="chartsheet"/>' : ''}<sheet name="S" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${Object.entries(relations)
      .map(([type, target]) => `<Relationship Id="${type}" Type="${RELATION}/${type}" Target="${target}"/>`)
      .join('')}</Relationships>`,
    'xl/styles.xml': `<styleSheet ${MAIN}><numFmts>
      <numFmt numFmtId="164" formatCode='yyyy"年"m"月"d"日" hh:mm'/><numFmt numFmtId="165" formatCode="000000"/>
      <numFmt numFmtId="166" formatCode='"RMB"#,##0.00;[Red]-#,##0.00'/></numFmts>
      <cellStyleXfs><xf numFmtId="0"/></cellStyleXfs>
      <cellXfs>${[0, 22, 164, 165, 166].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`,
    'xl/strings.xml': `<sst ${MAIN}>${strings.map((item) => `<si>${item}</si>`).join('')}</sst>`,
    'xl/worksheets/sheet1.xml': `<worksheet ${MAIN}><dimension ref="${dimension}"/>
      <sheetData>${rows.join('')}</sheetData></worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}
