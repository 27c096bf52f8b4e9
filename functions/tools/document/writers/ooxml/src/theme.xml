<a:themeElements>
  <a:clrScheme name="Moratus">
    <a:dk1><a:srgbClr val="000000"/></a:dk1>
    <a:lt1><a:srgbClr val="FFFFFF"/></a:lt1>
    <a:dk2><a:srgbClr val="1F3A5F"/></a:dk2>
    <a:lt2><a:srgbClr val="F3F5F8"/></a:lt2>
    <a:accent1><a:srgbClr val="1F3A5F"/></a:accent1>
    <a:accent2><a:srgbClr val="2F8F9D"/></a:accent2>
    <a:accent3><a:srgbClr val="D9902F"/></a:accent3>
    <a:accent4><a:srgbClr val="7A9BC2"/></a:accent4>
    <a:accent5><a:srgbClr val="A6494F"/></a:accent5>
    <a:accent6><a:srgbClr val="5B6470"/></a:accent6>
    <a:hlink><a:srgbClr val="1D5FA8"/></a:hlink>
    <a:folHlink><a:srgbClr val="6B4E9B"/></a:folHlink>
  </a:clrScheme>
  <a:fontScheme name="Moratus">
    <a:majorFont><a:latin typeface="Calibri"/><a:ea typeface=""/><a:cs typeface=""/></a:majorFont>
    <a:minorFont><a:latin typeface="Calibri"/><a:ea typeface=""/><a:cs typeface=""/></a:minorFont>
  </a:fontScheme>
  <a:fmtScheme name="Moratus">
    <a:fillStyleLst>
      <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
    </a:fillStyleLst>
    <a:lnStyleLst>
      <a:ln w="6350"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
      <a:ln w="12700"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
      <a:ln w="19050"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
    </a:lnStyleLst>
    <a:effectStyleLst>
      <a:effectStyle><a:effectLst/></a:effectStyle>
      <a:effectStyle><a:effectLst/></a:effectStyle>
      <a:effectStyle><a:effectLst/></a:effectStyle>
    </a:effectStyleLst>
    <a:bgFillStyleLst>
      <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
    </a:bgFillStyleLst>
  </a:fmtScheme>
</a:themeElements>
