// What surrounds the rows in a workbook of one sheet (ECMA-376 parts 1 and 2).

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>';
const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const COLUMN_WIDTH = 22;
/** The built-in format `@`. */
const TEXT_FORMAT_ID = 49;

const WORKBOOK_PART = 'xl/workbook.xml';
const STYLES_PART = 'xl/styles.xml';
export const SHEET_PART = 'xl/worksheets/sheet1.xml';
export const STRINGS_PART = 'xl/sharedStrings.xml';
/** Its place in `cellXfs`. */
export const TEXT_STYLE = 1;

const PARTS_OF_WORKBOOK = { worksheet: SHEET_PART, sharedStrings: STRINGS_PART, styles: STYLES_PART };

export const FIXED_PARTS: Record<string, string> = {
  '[Content_Types].xml': contentTypes({ 'sheet.main': WORKBOOK_PART, ...PARTS_OF_WORKBOOK }),
  '_rels/.rels': relationships('', { officeDocument: WORKBOOK_PART }),
  'xl/_rels/workbook.xml.rels': relationships('xl/', PARTS_OF_WORKBOOK),
  [WORKBOOK_PART]: xml(
    `<workbook ${MAIN} xmlns:r="${RELATIONS}"><bookViews><workbookView/></bookViews>`,
    '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
  ),
  [STYLES_PART]: xml(
    `<styleSheet ${MAIN}><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>`,
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>',
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>',
    '<cellStyleXfs count="1"><xf numFmtId="0"/></cellStyleXfs>',
    `<cellXfs count="2"><xf numFmtId="0" xfId="0"/><xf numFmtId="${TEXT_FORMAT_ID}" xfId="0" applyNumberFormat="1"/></cellXfs>`,
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
  ),
};

/** The header stays in view. */
export function sheetEnds(columnCount: number): [beforeRows: string, afterRows: string] {
  const beforeRows = xml(
    `<worksheet ${MAIN}><sheetViews><sheetView tabSelected="1" workbookViewId="0">`,
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>',
    `<cols><col min="1" max="${columnCount}" width="${COLUMN_WIDTH}" customWidth="1"/></cols><sheetData>`,
  );
  return [beforeRows, '</sheetData></worksheet>'];
}

export function stringsPart(textsXml: string[]): string {
  return xml(`<sst ${MAIN}>`, textsXml.map((text) => `<si>${text}</si>`).join(''), '</sst>');
}

function contentTypes(partsByType: Record<string, string>): string {
  return xml(
    `<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
    '<Default Extension="xml" ContentType="application/xml"/>',
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
    ...Object.entries(partsByType).map(
      ([type, part]) =>
        `<Override PartName="/${part}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`,
    ),
    '</Types>',
  );
}

function relationships(folder: string, partsByType: Record<string, string>): string {
  return xml(
    `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">`,
    ...Object.entries(partsByType).map(
      ([type, part], place) =>
        `<Relationship Id="rId${place + 1}" Type="${RELATIONS}/${type}" Target="${part.slice(folder.length)}"/>`,
    ),
    '</Relationships>',
  );
}

function xml(...pieces: string[]): string {
  return DECLARATION + pieces.join('');
}
