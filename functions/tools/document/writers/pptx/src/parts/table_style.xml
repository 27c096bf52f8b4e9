<a:wholeTbl>
  <a:tcTxStyle>
    <a:fontRef idx="minor"><a:prstClr val="black"/></a:fontRef>
    <a:schemeClr val="tx1"><a:lumMod val="85000"/><a:lumOff val="15000"/></a:schemeClr>
  </a:tcTxStyle>
  <a:tcStyle>
    <a:tcBdr>
      <a:left><a:ln><a:noFill/></a:ln></a:left>
      <a:right><a:ln><a:noFill/></a:ln></a:right>
      <a:top><a:ln><a:noFill/></a:ln></a:top>
      <a:bottom><a:ln w="9525"><a:solidFill><a:srgbClr val="C9D1DB"/></a:solidFill></a:ln></a:bottom>
      <a:insideH><a:ln w="9525"><a:solidFill><a:srgbClr val="C9D1DB"/></a:solidFill></a:ln></a:insideH>
      <a:insideV><a:ln><a:noFill/></a:ln></a:insideV>
    </a:tcBdr>
    <a:fill><a:noFill/></a:fill>
  </a:tcStyle>
</a:wholeTbl>
