using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace CSharpOracle;

/// <summary>The calls and mentions in one file.</summary>
sealed class Sites(SemanticModel model, Definitions definitions)
{
    readonly Bindings bindings = new(model);

    public List<SiteRow> All()
    {
        var active = model.SyntaxTree.GetRoot().DescendantNodes().Select(SiteAt);
        var disabled = DisabledCode.Nodes(model.SyntaxTree).OfType<SimpleNameSyntax>().Select(DisabledName);
        return [.. active.Concat(disabled).OfType<SiteRow>()];
    }

    SiteRow? SiteAt(SyntaxNode node) => node switch
    {
        InvocationExpressionSyntax call => IsNameOf(call) ? null : Invocation(call),
        ObjectCreationExpressionSyntax creation => Construction(creation, NameIn(creation.Type)),
        ImplicitObjectCreationExpressionSyntax creation => Construction(creation, creation.NewKeyword),
        ConstructorInitializerSyntax chained => Construction(chained, chained.ThisOrBaseKeyword),
        PrimaryConstructorBaseTypeSyntax chained => Construction(chained, NameIn(chained.Type)),
        AttributeSyntax attribute => Mention(NameIn(attribute.Name), model.GetTypeInfo(attribute).Type),
        SimpleNameSyntax name => IsCallee(name) ? null : NameMention(name),
        ElementAccessExpressionSyntax or ElementBindingExpressionSyntax or ImplicitElementAccessSyntax
            or BinaryExpressionSyntax or PrefixUnaryExpressionSyntax or PostfixUnaryExpressionSyntax
            or AssignmentExpressionSyntax or CastExpressionSyntax
            => Mention(node.GetFirstToken(), model.GetSymbolInfo(node).Symbol),
        _ => null,
    };

    SiteRow Invocation(InvocationExpressionSyntax call)
    {
        var token = NameIn(call.Expression);
        if (model.GetTypeInfo(call.Expression).Type is IFunctionPointerTypeSymbol)
        {
            return Site(token, token.ValueText, CalleeForm(call), Verdict.Variable);
        }
        return bindings.Callee(call) switch
        {
            null => Site(token, token.ValueText, CalleeForm(call), Verdict.Unknown),
            { MethodKind: MethodKind.DelegateInvoke }
                => Site(token, token.ValueText, CalleeForm(call), Verdict.Variable),
            { MethodKind: MethodKind.LocalFunction } function => Resolved(token, function, Form.Free),
            { IsStatic: true } function => Resolved(token, function, Form.Free),
            var method => Resolved(token, method, Form.Method),
        };
    }

    SiteRow? Construction(SyntaxNode node, SyntaxToken token)
    {
        var type = ConstructedType(node);
        if (type is { TypeKind: TypeKind.Delegate })
        {
            return Mention(token, type);
        }
        return bindings.Callee(node) is { } constructor
            ? Resolved(token, constructor.ContainingType, Form.Free)
            : Site(token, type?.Name is { Length: > 0 } name ? name : token.ValueText, Form.Free, Verdict.Unknown);
    }

    /// <summary>Often known even when the constructor is not, and then the name of an unknown site.</summary>
    ITypeSymbol? ConstructedType(SyntaxNode node)
    {
        if (node is not ConstructorInitializerSyntax { Parent: { } constructor })
        {
            return model.GetTypeInfo(node).Type;
        }
        var owner = model.GetDeclaredSymbol(constructor)?.ContainingType;
        return node.IsKind(SyntaxKind.BaseConstructorInitializer) ? owner?.BaseType : owner;
    }

    SiteRow? NameMention(SimpleNameSyntax name)
    {
        if (!definitions.HasName(name.Identifier.ValueText))
        {
            return null;
        }
        return model.GetSymbolInfo(name).Symbol switch
        {
            null => Site(name.Identifier, name.Identifier.ValueText, Form.Mention, Verdict.Unknown),
            ITypeSymbol when !name.Ancestors().OfType<InvocationExpressionSyntax>().Any(IsNameOf) => null,
            var symbol => Mention(name.Identifier, symbol),
        };
    }

    /// <summary>Any name in disabled code may be a call, so an edge to that name is not to be judged.</summary>
    SiteRow? DisabledName(SimpleNameSyntax name) => definitions.HasName(name.Identifier.ValueText)
        ? Site(name.Identifier, name.Identifier.ValueText, Form.Free, Verdict.Unknown)
        : null;

    SiteRow? Mention(SyntaxToken token, ISymbol? symbol) =>
        symbol is not null && Resolved(token, symbol, Form.Mention) is { Verdict: Verdict.Internal } row ? row : null;

    SiteRow Resolved(SyntaxToken token, ISymbol symbol, Form form) => definitions.Of(symbol) is [_, ..] targets
        ? Site(token, symbol.Name, form, Verdict.Internal, targets)
        : Site(token, symbol.Name, form, Verdict.External);

    SiteRow Site(SyntaxToken token, string name, Form form, Verdict verdict, string[]? targets = null) =>
        new(model.SyntaxTree.FilePath, Row.LineOf(token), name, form, verdict, targets);

    static Form CalleeForm(InvocationExpressionSyntax call) =>
        call.Expression is SimpleNameSyntax ? Form.Free : Form.Method;

    static bool IsNameOf(InvocationExpressionSyntax call) =>
        call.Expression is IdentifierNameSyntax { Identifier.Text: "nameof" };

    /// <summary>Whether the name is that of a call, which has a site of its own.</summary>
    static bool IsCallee(SimpleNameSyntax name) =>
        name.FirstAncestorOrSelf<InvocationExpressionSyntax>() is { } call
        && NameIn(call.Expression) == name.Identifier;

    /// <summary>The token that names a callee or a type: `C` in `A.B?.C&lt;D&gt;`.</summary>
    static SyntaxToken NameIn(ExpressionSyntax expression) => expression switch
    {
        SimpleNameSyntax name => name.Identifier,
        MemberAccessExpressionSyntax access => access.Name.Identifier,
        MemberBindingExpressionSyntax binding => binding.Name.Identifier,
        QualifiedNameSyntax qualified => qualified.Right.Identifier,
        AliasQualifiedNameSyntax qualified => qualified.Name.Identifier,
        _ => expression.GetLastToken(),
    };
}
