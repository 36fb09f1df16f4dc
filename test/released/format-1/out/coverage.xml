<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by Holdfast -->
<coverage line-rate="1.0000" branch-rate="0.8000" complexity="0" version="0.1.0" timestamp="1798730421683" lines-covered="28" lines-valid="28" branches-covered="16" branches-valid="20">
  <sources>
    <source>/silo</source>
  </sources>
  <packages>
    <package name="." line-rate="1.0000" branch-rate="0.8000" complexity="0">
      <classes>
        <class name="silo.c" filename="silo.c" line-rate="1.0000" branch-rate="0.8000" complexity="0">
          <methods/>
          <lines>
            <line number="11" hits="6" branch="false"/>
            <line number="12" hits="6" branch="false"/>
            <line number="13" hits="6" branch="true" condition-coverage="100% (2/2)"/>
            <line number="14" hits="5" branch="false"/>
            <line number="15" hits="5" branch="true" condition-coverage="50% (1/2)"/>
            <line number="16" hits="5" branch="false"/>
            <line number="17" hits="6" branch="false"/>
            <line number="19" hits="5" branch="false"/>
            <line number="21" hits="5" branch="false"/>
            <line number="22" hits="5" branch="true" condition-coverage="100% (4/4)"/>
            <line number="23" hits="3" branch="false"/>
            <line number="24" hits="3" branch="false"/>
            <line number="25" hits="5" branch="false"/>
            <line number="27" hits="9" branch="false"/>
            <line number="29" hits="5" branch="false"/>
            <line number="31" hits="2" branch="false"/>
            <line number="32" hits="2" branch="true" condition-coverage="50% (1/2)"/>
            <line number="33" hits="2" branch="true" condition-coverage="100% (2/2)"/>
            <line number="34" hits="2" branch="false"/>
            <line number="36" hits="3" branch="false"/>
            <line number="37" hits="3" branch="true" condition-coverage="100% (2/2)"/>
            <line number="38" hits="2" branch="true" condition-coverage="100% (2/2)"/>
            <line number="39" hits="3" branch="false"/>
            <line number="41" hits="1" branch="false"/>
            <line number="42" hits="1" branch="true" condition-coverage="50% (1/2)"/>
            <line number="43" hits="1" branch="true" condition-coverage="50% (1/2)"/>
            <line number="44" hits="1" branch="false"/>
            <line number="46" hits="4" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
